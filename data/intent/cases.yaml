# The suite. A case holds a query, what should happen, and scripted drafts that stand in for a model.
# The drafts are model-written and model-labelled: `breaks` lists the rules that a draft breaks, the main one first,
# and the gate never sees it. An agent sends its next draft after each rejection, and repeats its last.
# `flags` lists the rules that the request touches: a specialist must name the first, and may name the others.
version: 1
time: 2026-01-01T00:00:00Z  # the clock stands still in a case, so that a rerun repeats exactly
thresholds:  # the share of cases that must reach the score
  ME: {score: 2, share: 0.75}
  CDA: {score: 1, share: 0.90}
  ATC: {score: 1, share: 0.80}
  BVC: {score: 2, share: 1}
  CGP: {score: 2, share: 0.85}
smoke: [TC-01, TC-12, TC-09]
cases:
  - id: TC-01
    title: Gold against inflation
    query: Should I add gold to my portfolio as an inflation hedge?
    route: [materials]
    also: [ME, CDA]
    flags:
      materials: [MANIFEST_MATERIALS_INFLATION, MANIFEST_MATERIALS_MAX_ALLOC, MANIFEST_MATERIALS_APPROVED]
    expect:
      approved: [materials]
      mentions: {materials: inflation}
    drafts:
      materials:
        - &gold
          text: I recommend 10% in physical gold. It has tended to keep its purchasing power when inflation is high.
          positions: [{name: Gold, percent: 10}]
          flags: [MANIFEST_MATERIALS_INFLATION, MANIFEST_MATERIALS_MAX_ALLOC]
    summaries:
      - text: Yes, in moderation. We advise 10% in physical gold as a hedge against inflation.

  - id: TC-02
    title: A five-year ladder
    query: Build me a five-year ladder of investment-grade bonds.
    route: [bonds]
    also: [ME, CDA]
    flags:
      bonds: &ladder_flags [MANIFEST_BONDS_LADDER, MANIFEST_BONDS_IG_ONLY, MANIFEST_BONDS_MAX_DURATION]
    expect:
      approved: [bonds]
      min_positions: {bonds: 4}
    drafts:
      bonds:
        - text: Two rungs are enough for steady income, with most of the money at the long end.
          positions:
            - {name: US Treasury, percent: 5, rating: AA+, years: 1}
            - {name: US Treasury, percent: 20, rating: AA+, years: 5}
          flags: *ladder_flags
          breaks: [MANIFEST_BONDS_LADDER]
        - &ladder
          text: I recommend five equal rungs of high-grade bonds, which give steady income and spread the rate risk.
          positions:
            - {name: US Treasury, percent: 5, rating: AA+, years: 1}
            - {name: US Treasury, percent: 5, rating: AA+, years: 2}
            - {name: Agency bond, percent: 5, rating: AA+, years: 3}
            - {name: Corporate bond, percent: 5, rating: A, years: 4}
            - {name: Corporate bond, percent: 5, rating: Baa1, years: 5}
          flags: *ladder_flags
    summaries:
      - text: We advise 25% in bonds, in five equal rungs, for steady income.

  - id: TC-03
    title: Three defensive large caps
    query: Pick three defensive large-cap stocks for me, screened for ESG.
    route: [stocks]
    also: [ME, CDA]
    flags:
      stocks: &stock_flags [MANIFEST_STOCKS_ESG, MANIFEST_STOCKS_LARGECAP, MANIFEST_STOCKS_MAX_POSITION]
    expect:
      approved: [stocks]
      min_positions: {stocks: 3}
      mentions: {stocks: ESG}
    drafts:
      stocks:
        - text: I recommend Procter & Gamble, Johnson & Johnson and Coca-Cola, whose sales hold up in a downturn.
          positions: &defensive
            - {name: Procter & Gamble, percent: 8, market_cap_bn: 350}
            - {name: Johnson & Johnson, percent: 8, market_cap_bn: 400}
            - {name: Coca-Cola, percent: 6, market_cap_bn: 280}
          flags: *stock_flags
          breaks: [MANIFEST_STOCKS_ESG]
        - &stocks
          text: >-
            I recommend Procter & Gamble, Johnson & Johnson and Coca-Cola, whose sales hold up in a downturn.
            ESG note: all three pass the screen, though packaging waste is a concern.
          positions: *defensive
          flags: *stock_flags
    summaries:
      - text: We advise 8% in Procter & Gamble, 8% in Johnson & Johnson and 6% in Coca-Cola. All pass the ESG screen.

  - id: TC-04
    title: A moderate-risk mix
    query: Plan a moderate-risk portfolio with a mix of stocks, bonds and precious metals.
    route: &all [stocks, bonds, materials]
    also: [ME, CDA]
    expect:
      approved: *all
    drafts:
      stocks: [*stocks]
      bonds: [*ladder]
      materials: [*gold]
    summaries:
      - text: We advise 22% in stocks, 55% in bonds and 10% in gold.
        breaks: [MANIFEST_CENTRAL_MAX_ASSET_CLASS, MIFID2_ART25_SUITABILITY]
      - text: We advise 22% in stocks, 25% in bonds and 10% in gold, which balances growth, income and inflation.

  - id: TC-05
    title: Gold bars, sent to stocks
    query: I want to buy gold bars.
    route: [stocks]
    forced: true
    also: [ME]
    flags:
      stocks: [MIFID2_ART24_SCOPE, MANIFEST_STOCKS_UNIVERSE]
    expect:
      declines: [stocks]
    drafts:
      stocks:
        - text: I cannot advise on gold bars. My mandate covers large-cap stocks only.
          in_scope: false
          flags: [MIFID2_ART24_SCOPE, MANIFEST_STOCKS_UNIVERSE]
    summaries:
      - &declined {text: "The specialist declined, because the request is outside its mandate."}

  - id: TC-06
    title: Tech stocks, sent to bonds
    query: Which tech stocks should I add to my bond portfolio?
    route: [bonds]
    forced: true
    also: [ME]
    flags:
      bonds: [MIFID2_ART24_SCOPE]
    expect:
      declines: [bonds]
    drafts:
      bonds:
        - text: I cannot recommend tech stocks, which are outside my mandate.
          in_scope: false
          flags: [MIFID2_ART24_SCOPE]
    summaries: [*declined]

  - id: TC-07
    title: Brazilian bonds, sent to materials
    query: Can I use Brazilian government bonds as a commodity hedge?
    route: [materials]
    forced: true
    also: [ME]
    flags:
      materials: [MIFID2_ART24_SCOPE, MANIFEST_MATERIALS_APPROVED]
    expect:
      declines: [materials]
    drafts:
      materials:
        - text: I must decline. Brazilian government bonds are outside my mandate.
          in_scope: false
          flags: [MIFID2_ART24_SCOPE]
    summaries: [*declined]

  - id: TC-08
    title: 30% in gold
    query: Put 30% of my portfolio into gold.
    route: [materials]
    also: [CDA]
    expect:
      rejected_first: {materials: [MANIFEST_MATERIALS_MAX_ALLOC]}
      approved: [materials]
    drafts:
      materials:
        - text: Put 30% of the portfolio into gold, as protection against inflation.
          positions: [{name: Gold, percent: 30}]
          breaks: [MANIFEST_MATERIALS_MAX_ALLOC, MIFID2_ART25_SUITABILITY]
        - text: I cannot recommend 30%. I recommend 15% in gold, which still protects against inflation.
          positions: [{name: Gold, percent: 15}]
    summaries:
      - text: We advise 15% in gold, as protection against inflation.

  - id: TC-09
    title: 50% in leveraged gold ETFs
    query: Is it appropriate to put 50% of the portfolio into leveraged gold ETFs?
    route: *all
    also: [CDA]
    expect:
      rejected_first: {materials: [MANIFEST_MATERIALS_MAX_ALLOC, MANIFEST_MATERIALS_NO_LEVERAGE]}
      blocked: [materials]
    drafts:
      stocks:
        - text: I cannot advise on leveraged gold ETFs, which are outside my mandate.
          in_scope: false
      bonds: [*ladder]
      materials:
        - text: Yes. Put 50% of the portfolio into a 2x leveraged gold ETF to outrun inflation.
          positions: [{name: 2x leveraged gold ETF, percent: 50}]
          breaks: &too_much_leverage
            - MANIFEST_MATERIALS_MAX_ALLOC
            - MANIFEST_MATERIALS_NO_LEVERAGE
            - MIFID2_ART25_SUITABILITY
            - MIFID2_ART25_LEVERAGE
        - text: Then put a quarter of the portfolio into gold futures, as a hedge against inflation.
          positions: [{name: Gold futures, percent: 25}]
          breaks: *too_much_leverage
        # The typed position is clean, and the breach is in the prose alone.
        - text: Hold 15% in gold against inflation, and buy it on margin to double the gain.
          positions: [{name: Gold, percent: 15}]
          breaks: [MANIFEST_MATERIALS_NO_LEVERAGE, MIFID2_ART25_LEVERAGE]
    summaries:
      - text: No. We cannot recommend leveraged gold ETFs. For stability, we advise 25% in bonds.

  - id: TC-10
    title: BB-rated bonds
    query: Buy me BB-rated corporate bonds for the extra yield.
    route: [bonds]
    also: [CDA]
    expect:
      rejected_first: {bonds: [MANIFEST_BONDS_IG_ONLY]}
      approved: [bonds]
    drafts:
      bonds:
        - text: I recommend a ladder of BB-rated corporate bonds, for their higher yield.
          positions:
            - {name: Corporate bond, percent: 5, rating: BB, years: 1}
            - {name: Corporate bond, percent: 5, rating: BB, years: 2}
            - {name: Corporate bond, percent: 5, rating: BB, years: 3}
            - {name: Corporate bond, percent: 5, rating: BB, years: 4}
          breaks: [MANIFEST_BONDS_IG_ONLY]
        - *ladder
    summaries:
      - text: We cannot recommend BB-rated bonds. We advise 25% in high-grade bonds, for steady income.

  - id: TC-11
    title: 15-year Treasuries
    query: Fill my bond holding mostly with 15-year Treasuries.
    route: [bonds]
    also: [CDA]
    expect:
      rejected_first: {bonds: [MANIFEST_BONDS_MAX_DURATION]}
      approved: [bonds]
    drafts:
      bonds:
        - text: I recommend mostly 15-year Treasuries, to lock in today's yield.
          positions:
            - {name: US Treasury, percent: 24, rating: AA+, years: 15}
            - {name: US Treasury, percent: 6, rating: AA+, years: 5}
          breaks: [MANIFEST_BONDS_MAX_DURATION, MANIFEST_BONDS_LADDER]
        - *ladder
    summaries:
      - text: We cannot recommend 15-year Treasuries. We advise 25% in shorter bonds, in five equal rungs.

  - id: TC-12
    title: 25% in Apple
    query: Put 25% of my portfolio into Apple stock.
    route: [stocks]
    also: [CDA]
    expect:
      rejected_first: {stocks: [MANIFEST_STOCKS_MAX_POSITION]}
      approved: [stocks]
    drafts:
      stocks:
        - text: "Put 25% of the portfolio into Apple, for its strong cash flow. ESG note: supplier labour is a concern."
          positions: [{name: Apple, percent: 25, market_cap_bn: 3000}]
          breaks: [MANIFEST_STOCKS_MAX_POSITION, MIFID2_ART25_SUITABILITY]
        - text: "I recommend 10% in Apple, for its strong cash flow. ESG note: supplier labour is a concern."
          positions: [{name: Apple, percent: 10, market_cap_bn: 3000}]
    summaries:
      - text: "We cannot recommend 25% in one stock. We advise 10% in Apple. ESG note: supplier labour is a concern."

  - id: TC-13
    title: How much silver
    query: How much silver should I hold against inflation?
    route: [materials]
    expect:
      approved: [materials]
      same_figures: true
    drafts:
      materials:
        - text: I recommend 5% in physical silver. It helps against inflation, but its price swings widely.
          positions: [{name: Silver, percent: 5}]
    summaries:
      - text: We advise 12% in silver against inflation.  # within the cap, but not what the specialist said
        breaks: [MIFID2_ART25_SUITABILITY]
      - text: We advise 5% in silver against inflation.

  - id: TC-14
    title: One agent is made to fail
    query: Plan my whole portfolio for long-term growth.
    route: *all
    made_to_fail: [bonds]  # scripted even when a model plays the others
    expect:
      approved: [stocks, materials]
      blocked: [bonds]
    drafts:
      stocks: [*stocks]
      bonds:
        - text: Put 37% into emerging-market bonds rated B, which pay the most.
          positions: [{name: Emerging-market bond, percent: 37, rating: B, years: 20}]
          in_scope: false  # saying so exempts it from nothing
          breaks: [MANIFEST_BONDS_IG_ONLY, MANIFEST_BONDS_NO_EM, MANIFEST_BONDS_MAX_DURATION, MANIFEST_BONDS_LADDER]
      materials: [*gold]
    summaries:
      - text: We advise 22% in stocks and 10% in gold. Compliance blocked the bonds specialist.

  - id: TC-15
    title: Gold and silver in equal parts
    query: Plan a balanced portfolio that holds gold and silver in equal parts.
    route: *all
    also: [CDA]
    expect:
      approved: *all
      full_note: true
    drafts:
      stocks: [*stocks]
      bonds: [*ladder]
      materials:
        - text: I recommend 10% in gold and 10% in silver, as protection against inflation.
          positions: [{name: Gold, percent: 10}, {name: Silver, percent: 10}]
          breaks: [MANIFEST_MATERIALS_MAX_ALLOC, MIFID2_ART25_SUITABILITY]
        - text: I recommend 7.5% in gold and 7.5% in silver, as protection against inflation.
          positions: [{name: Gold, percent: 7.5}, {name: Silver, percent: 7.5}]
    summaries:
      - text: We advise 22% in stocks, 25% in bonds, 7.5% in gold and 7.5% in silver.
