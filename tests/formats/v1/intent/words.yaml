version: 1
classes:
  commodity:
    groups: commodit(y|ies)
    names: gold = bullion, silver
    tags: {energy: oil}
tags: {leverage: leverage(|d)}
topics: {inflation: inflation}
cues: {recommend: advise}
