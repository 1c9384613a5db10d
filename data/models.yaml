# How a model's name finds its rung: regular expressions, in any letter case. A parent whose model does not match
# `provider` is left alone.
models:
  claude:
    programs: [claude, claude-code, "@anthropic-ai/claude-code"] # what a shell line may call the client
    provider: claude|anthropic|haiku|sonnet|opus|fable|^(best|default)$
    families: { haiku: haiku, sonnet: sonnet, opus: opus, fable: fable }
    cheaper: [haiku] # than the lowest rung
    aliases_only: true # its Agent tool takes a family's name, not a model's id
    default_effort: medium
  codex:
    programs: [codex, "@openai/codex"]
    provider: (^|[/.])(gpt-\d|o\d|codex)
    families: { luna: \bluna\b, terra: \bterra\b, sol: \bsol\b, astra: \bastra\b }
    cheaper: [luna]
    default_effort: low
efforts: [none, minimal, low, medium, high, xhigh, max, ultra, persistent]
