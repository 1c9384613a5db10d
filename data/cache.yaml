# With `session: ladder`, a main agent whose cache is still warm comes down only while its conversation is this short.
short_conversation_tokens: 30000
