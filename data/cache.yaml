# With `session: ladder`, a main agent whose cache is still warm comes down only while its conversation is this short.
# On published transcripts the cost is flat from 0 to 30000, and higher values make more conversations dearer.
# `npm run bench -- history FOLDER` shows the same sweep on yours.
short_conversation_tokens: 20000
