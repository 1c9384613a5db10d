# How a model's name finds its rung: regular expressions, in any letter case. A parent whose model does not match
# `provider` is left alone.
models:
  claude:
    programs: [claude, claude-code, "@anthropic-ai/claude-code"] # what a shell line may call the client
    provider: claude|anthropic|haiku|sonnet|opus|fable|^(best|default)$|^arn:aws[\w-]*:bedrock\b
    families: { haiku: haiku, sonnet: sonnet, opus: opus, fable: fable }
    cheaper: [haiku] # than the lowest rung
    aliases_only: true # its Agent tool takes a family's name, not a model's id
    default_effort: medium
    effort_keeps_cache: true # a change of effort alone loses no prompt cache
    ids: ^claude-(haiku|sonnet|opus|fable)-\d[\d-]*(\[1m\])?$
    # How many tokens a conversation may have on a model. The last pattern that matches counts.
    windows: { '.': 200000, '\[1m\]|^(sonnet|opus|fable)$|^claude-(sonnet|opus|fable)-5': 1000000 }
  codex:
    programs: [codex, "@openai/codex"]
    provider: (^|[/.])(gpt-\d|o\d|codex)
    families: { luna: \bluna\b, terra: \bterra\b, sol: \bsol\b, astra: \bastra\b }
    cheaper: [luna]
    default_effort: low
    windows: { '.': 272000, '^gpt-6\.[12]-(sol|terra)$': 500000 }
    # The vendor's own ids. Under a parent with another name, such as an Azure deployment's, they are not used.
    ids: ^gpt-[\d.]+(-(luna|terra|sol|astra|codex|mini|nano|max|pro|spark))*$
    # The first version of the client that lets a spawn name the model.
    since: { gpt-6.1-terra: "0.165", gpt-6.2-sol: "0.170", gpt-6.2-astra: "0.170" }
efforts: [none, minimal, low, medium, high, xhigh, max, ultra, persistent]
