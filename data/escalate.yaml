# A command, as a list of its words, to ask when the classifier abstains.
escalate_cmd: []
escalate:
  timeout_seconds: 30
  max_kib: 64
  max_text: 256
  # These two hold for all that Rungs masks, and not only for what this command is asked.
  secret_names: key|token|secret|passw|passphrase|credential|auth|cookie|_(pass|pwd|pat)$ # variables that hold secrets
  secret_values: [] # patterns to mask, besides the shapes that Rungs knows
