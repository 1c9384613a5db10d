# How a review with no JSON verdict is read. Markdown, emoji and the difference between `_` and a space are ignored.
verdicts:
  # What may come before a verdict, on its line or as the heading above it.
  labels: [verdict, status, assessment, recommendation, decision, result, conclusion, task quality, code quality,
    spec compliance, fix round, ready to merge, ready for merge]
  # A phrase counts on a line of its own, or after any label. One with a label of its own counts only after that
  # label, and one in capitals only in capitals.
  accept: [approved, approve, lgtm, ready to merge, ready for merge, spec compliant, all findings addressed,
    VERIFICATION PASSED, "ready to merge: yes", "ready for merge: yes", "status: passed", "status: pass", "status: clean",
    "status: all checks passed", "verdict: accept", "verdict: accepted", "verdict: pass", "verdict: passed",
    "verdict: ship it", "verdict: no blocking issues", "spec compliance: ✅"]
  block: [needs fixes, needs changes, gaps_found, request changes, requesting changes, changes requested, not approved,
    not ready to merge, not ready for merge, do not merge, not spec compliant, findings remain open, ISSUES FOUND,
    "❌ issues found", "ready to merge: no", "ready to merge: not yet", "ready to merge: with fixes",
    "ready for merge: no", "ready for merge: with fixes", "status: issues found", "status: changes required",
    "status: needs revision", "overall status: fail", "assessment: changes required", "assessment: needs work",
    "recommendation: block merge", "verdict: block", "verdict: blocked", "verdict: reject", "verdict: rejected",
    "verdict: fail", "verdict: failed", "verdict: issues found", "verdict: changes required", "verdict: needs work",
    "verdict: needs revision", "spec compliance: ❌"]
  # Sections and lines that begin with one of these hold no finding.
  asides: [strengths, good, the good, positives, positive, praise, what's good, what works, what looks good, what was done well, minor,
    nit, nits, nitpick, nitpicks, low, info, note, notes, optional, nice to have, non-blocking, suggestion, suggestions,
    recommendations, out of scope, resolved, addressed, verified, passed, files reviewed, files changed, files checked,
    files referenced, relevant files, relevant file paths, scope, score, report, previous, prior, human verification]
  # A reviewer whose prompt matches one of these has a format of its own, and is not asked for the JSON verdict.
  formats:
    - '^[\W\d]{0,12}(your |expected |required )?(output|response|report|return|reply|answer)[ _](format|template|schema|structure|guidance)\b'
    - '<(output|output_format|structured_returns)>'
    - '\b(return|respond|reply|answer|output|print)( with)? (only|just|exactly|nothing but)( with)? (an?|the|one|json|yes|\d+)\b(?! (\w+ ){0,2}(issues|findings|problems|bugs)\b)'
    - '\b(return|respond|reply|answer|output)( with)? (an?|the) (single |one-word )?(\w+ )?(number|score|integer|word)\b'
    - '(^|[.:,] |\b(must|should|please|and|then) )[-*\d. ]{0,6}(return|respond|reply|answer|output)( (your|the) \w+)?( with| in| as)?( only)?( an?| one)?( valid| single| strict| raw)? (json|yaml|xml|csv)\b'
    - '\b(in|use|using|follow|following|with) (exactly )?(this|the following|(the )?structured) (exact )?(output )?(format|template|structure)\b'
    - '\b(format|structure) your (\w+ )?(output|response|review|report|answer|analysis|findings) (as|like|exactly)\b'
    - '\b(output|response|report|answer) (should|must) be (structured|formatted) as\b'
    - '\b(verdict|status|task quality|ready to merge)\**[:?][^\n''"]{1,40}(\||\s/\s| or )'
