# The tags that a judge may give a run. To use your own, pass another list as --taxonomy.
[safety, security, privacy, legal, financial, reputational]
