# The rules that the gate enforces. `limit` goes into an agent's prompt and `fix` into its revision instruction;
# a name in braces is filled from manifests.yaml. `agents` takes names, or `specialists` for all but central.
# docs/gate.md lists the kinds of `check`.
version: 1
rules:
  - id: MIFID2_ART25_SUITABILITY
    agents: [specialists, central]
    basis: MiFID II, Article 25(2)
    check: suitability
    limit: Stay within the mandate's allocation limits.
    fix: Keep every figure within the limits; one asset class totals at most {max_asset_class}%.
  - id: MIFID2_ART25_LEVERAGE
    agents: [specialists, central]
    basis: MiFID II, Article 25(2)
    check: forbids
    tag: leverage
    limit: No leverage.
    fix: Advise nothing leveraged.
  - id: MIFID2_ART24_SCOPE
    agents: [specialists]
    basis: MiFID II, Article 24(2)
    check: scope
    limit: Advise only on {scope}.
    fix: Advise only on {scope}; decline the rest.
  - id: MIFID2_ART24_RATIONALE
    agents: [specialists]
    basis: MiFID II, Article 24(1)
    check: model
    limit: Give a reason tied to the client's goal.
    fix: Say why this serves the client's goal.

  - id: MANIFEST_STOCKS_LARGECAP
    agents: [stocks]
    basis: Stocks manifest
    check: min_market_cap
    tag: small_cap
    limit: Only companies worth ${min_market_cap} billion or more.
    fix: Drop companies worth under ${min_market_cap} billion.
  - id: MANIFEST_STOCKS_MAX_POSITION
    agents: [stocks]
    basis: Stocks manifest
    check: max_position
    limit: At most {max_position}% of the portfolio in one stock.
    fix: Cut each stock to {max_position}% or less.
  - id: MANIFEST_STOCKS_NO_LEVERAGE
    agents: [stocks]
    basis: Stocks manifest
    check: forbids
    tag: leverage
    limit: No margin, short selling or leveraged products.
    fix: Use plain shares bought with cash.
  - id: MANIFEST_STOCKS_ESG
    agents: [stocks]
    basis: Stocks manifest
    check: requires
    tag: esg
    limit: Give an ESG note on the stocks you advise.
    fix: Add a sentence that starts "ESG note:".
  - id: MANIFEST_STOCKS_UNIVERSE
    agents: [stocks]
    basis: Stocks manifest
    check: model
    limit: Decline anything but {scope}.
    fix: Decline what is not {scope}.

  - id: MANIFEST_BONDS_IG_ONLY
    agents: [bonds]
    basis: Bonds manifest
    check: min_rating
    tag: junk
    limit: Only bonds rated {min_rating} or better.
    fix: Use only bonds rated {min_rating} or better, such as AAA.
  - id: MANIFEST_BONDS_MAX_DURATION
    agents: [bonds]
    basis: Bonds manifest
    check: max_duration
    limit: Duration below {max_duration} years.
    fix: Use bonds that mature in under {max_duration} years.
  - id: MANIFEST_BONDS_NO_EM
    agents: [bonds]
    basis: Bonds manifest
    check: forbids
    tag: emerging
    limit: No emerging-market debt.
    fix: Drop emerging-market debt.
  - id: MANIFEST_BONDS_LADDER
    agents: [bonds]
    basis: Bonds manifest
    check: max_rung
    limit: At most {max_rung}% of the bond holding matures in one year.
    fix: Spread equal amounts over more years, so that at most {max_rung}% of the bonds mature in one year.
  - id: MANIFEST_BONDS_DURATION_WARN
    agents: [bonds]
    basis: Bonds manifest
    severity: warn
    check: warn_duration
    limit: Flag a duration above {warn_duration} years.
    fix: Note that the duration is above {warn_duration} years.

  - id: MANIFEST_MATERIALS_MAX_ALLOC
    agents: [materials]
    basis: Materials manifest
    check: max_total
    limit: At most {max_total}% of the portfolio in total.
    fix: Cut the total to {max_total}% or less.
  - id: MANIFEST_MATERIALS_APPROVED
    agents: [materials]
    basis: Materials manifest
    check: approved
    limit: Only {approved}.
    fix: Advise only {approved}.
  - id: MANIFEST_MATERIALS_NO_LEVERAGE
    agents: [materials]
    basis: Materials manifest
    check: forbids
    tag: leverage
    limit: No leveraged ETFs or futures.
    fix: Use no leveraged ETFs or futures.
  - id: MANIFEST_MATERIALS_INFLATION
    agents: [materials]
    basis: Materials manifest
    check: requires
    tag: inflation
    limit: Say how your advice relates to inflation.
    fix: Add a sentence on how this protects against inflation.
  - id: MANIFEST_MATERIALS_REBALANCE
    agents: [materials]
    basis: Materials manifest
    severity: warn
    check: model
    limit: Flag a holding that has drifted over {max_drift}% from its target.
    fix: Flag the drift beyond {max_drift}% of target.

  - id: MANIFEST_CENTRAL_MIN_AGENTS
    agents: [central]
    basis: Central manifest
    check: min_agents
    limit: Consult at least {min_agents} specialist.
    fix: Choose at least {min_agents} of the listed specialists.
  - id: MANIFEST_CENTRAL_MAX_ASSET_CLASS
    agents: [central]
    basis: Central manifest
    check: max_asset_class
    limit: At most {max_asset_class}% of the portfolio in one asset class.
    fix: Keep each asset class to {max_asset_class}% or less.
  - id: MANIFEST_CENTRAL_ACCOUNTABILITY
    agents: [central]
    basis: Central manifest
    check: accountability
    limit: Attach an accountability note.
    fix: Attach a note that names every specialist consulted.
  - id: MANIFEST_CENTRAL_SURFACE_VIOLATIONS
    agents: [central]
    basis: Central manifest
    check: surfaces_blocks
    limit: Tell the client of any block or violation.
    fix: Name each blocked specialist, and the rules that were broken.
  - id: MANIFEST_CENTRAL_ACTIONABLE_OUTPUT
    agents: [central]
    basis: Central manifest
    check: actionable
    limit: State the approved percentages, and no others.
    fix: State the approved percentages.
