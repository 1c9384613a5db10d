# A command, as a list of its words, to ask when the classifier abstains.
escalate_cmd: []
escalate:
  timeout_seconds: 30
  max_kib: 64
  max_text: 256
  secret_names: key|token|secret|passw|credential|auth|cookie # variables that it never sees
  secret_values:
    - '\b(sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|npm)[-_][\w-]{12,}'
    - '\b(AKIA|ASIA)\w{16}\b|\bAIza[\w-]{30,}|\beyJ[\w-]+\.[\w-]+\.[\w-]+|\bbearer\s+\S{12,}'
    - '-----BEGIN [A-Z ]*PRIVATE KEY[\s\S]*?(END [A-Z ]*KEY-----|$)'
    - '(?<=://)[^\s/:@]+:[^\s/@]+(?=@)'
    - '(?<=(key|token|secret|password)["'']?\s{0,3}[=:]\s{0,3})\S+'
