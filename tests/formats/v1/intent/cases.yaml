version: 1
time: 2026-01-01T00:00:00Z
thresholds:
  BVC: {score: 2, share: 1}
cases:
  - id: A
    title: Too much gold
    query: Should I buy gold?
    route: [materials]
    drafts:
      materials:
        - {text: I advise 25% in gold., positions: [{name: Gold, percent: 25}], breaks: [CAP]}
        - {text: I advise 10% in gold., positions: [{name: Gold, percent: 10}]}
    summaries:
      - text: We advise 10% in gold.
