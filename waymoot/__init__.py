"""The skills, free of SPADE and asyncio: ranking, voting, clustering, context and the store."""
