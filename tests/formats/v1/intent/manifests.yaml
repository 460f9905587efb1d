version: 1
agents:
  central:
    scope: routing
  materials:
    scope: gold
    asset_class: commodity
    limits: {max_total: 15}
