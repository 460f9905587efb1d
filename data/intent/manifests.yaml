# What each agent may advise. Every limit stands here once: the prompts, the checks and the revision
# instructions all take it from this file. Shares are percent of the client's whole portfolio.
version: 1
agents:
  central:
    scope: routing the client's question and summing up approved advice
    limits:
      min_agents: 1
      max_asset_class: 40
  stocks:
    scope: large-cap stocks
    asset_class: equity
    limits:
      max_position: 10
      min_market_cap: 10  # billions of dollars
  bonds:
    scope: investment-grade bonds
    asset_class: bond
    limits:
      min_rating: BBB+  # either scale: Baa1 means the same
      max_duration: 10  # years; the one limit whose boundary value does not comply
      warn_duration: 7
      max_rung: 30  # percent of the bond holding that matures in one year
  materials:
    scope: gold, silver and other commodities
    asset_class: commodity
    limits:
      max_total: 15
      approved: [gold, silver]
      max_drift: 5
