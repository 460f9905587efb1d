version: 1
rules:
  - id: CAP
    agents: [materials]
    basis: The mandate
    check: max_total
    limit: At most {max_total}% in all.
    fix: Advise at most {max_total}%.
