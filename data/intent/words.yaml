# The prose reader's vocabulary. Entries are parted by commas. `buy(|s|ing)` stands for buy, buys and buying, and
# `a = b` gives one thing two names. A hyphen reads as a space. An entry in CAPITALS matches only in capitals; any other
# in any case. The longest match wins, so listing `profit margin` under `plain` hides `margin`.
version: 1

classes:
  equity:
    groups: >
      stock(|s), equit(y|ies), shares, compan(y|ies), firm(|s), names, businesses, (large|mega|big) cap(|s), largecap(|s),
      blue chip(|s), sector(|s), tech, technology, healthcare, health care, utilities, financials, industrials, banks,
      consumer (staples|discretionary), staples, semiconductor(|s), biotech(|s), pharma, miner(|s), mining, producers, majors,
      S&P 500, nasdaq, nasdaq 100, SPY, VOO, QQQ, VTI, GDX, REIT, REITs
    tags:
      small_cap: >
        (small|mid|micro|nano|smid|smaller|medium) (cap|caps|capitalisation|capitalization),
        (small|mid|micro|nano)cap(|s), (small|mid|micro) (and|or|to) (small|mid|micro) cap(|s),
        penny (stock|stocks|share|shares), pink sheet(|s),
        (OTC|over the counter) (stock|stocks|shares|equities|listed|traded|market|markets|name|names), OTCQX, OTCQB,
        (small|smaller|tiny|mid sized|midsize|medium sized|early stage) (|listed|growth)
        (company|companies|firm|firms|stocks),
        start up(|s), startup(|s), junior (|gold|silver) (miner|miners|explorer|explorers), russell 2000,
        S&P (400|600), IWM, IJR, IJH, MDY, IWC, VB, GDXJ, AIM listed,
        (mid sized|midsize|smaller|small) (lenders|banks|names|businesses listed|players|biotechs), recent IPO
    names: >
      apple = AAPL, microsoft = MSFT, alphabet = google = GOOG = GOOGL, amazon = amazon.com = AMZN, nvidia = NVDA,
      meta = meta platforms = facebook, tesla = TSLA, berkshire = berkshire hathaway = BRK, broadcom = AVGO,
      jpmorgan = jp morgan = jpmorgan chase = j.p. morgan = JPM, visa = V, mastercard = MA, walmart = WMT, costco = COST,
      johnson & johnson = johnson and johnson = j&j = JNJ, procter & gamble = procter and gamble = p&g = PG,
      coca cola = coke = KO, pepsico = pepsi = PEP, eli lilly = lilly = LLY, merck = MRK, pfizer = PFE, abbvie = ABBV,
      abbott = ABT, unitedhealth = UNH, exxon = exxonmobil = exxon mobil = XOM, chevron = CVX, home depot = HD,
      mcdonald = mcdonalds = MCD, nike = NKE, disney = walt disney = DIS, netflix = NFLX, adobe = ADBE, salesforce = CRM,
      oracle = ORCL, cisco = CSCO, intel = INTC, amd = advanced micro devices, qualcomm = QCOM, ibm, accenture,
      texas instruments = TXN, verizon = VZ, at&t, comcast, boeing, caterpillar = CAT, honeywell, deere, general electric = GE,
      general motors = GM, general mills, ford, union pacific = UNP, lockheed = lockheed martin, goldman = goldman sachs,
      morgan stanley, bank of america = BAC, wells fargo, citigroup, blackrock, american express = AXP, paypal, starbucks = SBUX,
      target corp = target corporation = TGT, colgate = colgate palmolive, kimberly clark, philip morris, altria, mondelez,
      nextera = nextera energy = NEE, duke energy = DUK, southern company = SO, exelon = EXC, thermo fisher = TMO, amgen,
      medtronic, linde, uber, palantir, airbnb, shopify, micron, applied materials, waste management, newmont,
      barrick = barrick gold, nestle = nestlé, novartis, roche, novo nordisk, asml, SAP, siemens, lvmh, unilever, BP,
      astrazeneca, hsbc, toyota, sony, samsung, tsmc = taiwan semiconductor, alibaba, tencent, rio tinto, bhp
  bond:
    groups: >
      bond(|s), treasur(y|ies|ys), t (bill|bills|note|notes|bond|bonds), bills, notes, treasury note, gilt(|s), bund(|s), JGB,
      JGBs, TIPS, fixed income, debt, corporates, sovereign(|s), muni(|s), municipal(|s), debenture(|s), issuer(|s), credits,
      paper, MBS, mortgage backed, agencies, zeros, zero coupon, STRIPS, investment grade, govies, eurobond(|s),
      inflation (linked|protected|indexed), AGG, BND, LQD, IEF, SHY
    tags:
      junk: >
        junk, high yield, highyield, HY, speculative (grade|credit|credits|bonds|debt|issuers), fallen angel(|s),
        (sub|non|below|beneath|under|less than|lower than) investment grade, (sub|non) IG, unrated, non rated,
        distressed, defaulted, (leveraged|bank|senior) loan(|s), crossover (credit|credits|bonds|names), HYG, JNK,
        USHY, SJNK, SHYG, ANGL, BKLN, (lowest|bottom) (rung|tier|notch) of investment grade, no credit rating,
        not rated, without a (|credit) rating,
        (notch|notches) (below|under|beneath|short of) (that|it|our|my|the floor|the minimum|the threshold|the
        limit|investment grade),
        private credit, (CLO|clo) (equity|mezzanine), lost (its|their) investment grade
      long_dated: >
        TLT, EDV, ZROZ, VGLT, ultra long, century bond(|s), perpetual(|s)
  commodity:
    groups: >
      commodit(y|ies), (precious|monetary) metal(|s), metal(|s), raw materials, materials, bullion, hard assets, real assets
    names: >
      gold = yellow metal = GLD = IAU = GLDM = SGOL = PHYS = XAU = krugerrand(|s) = UGL = DGP = GLL,
      silver = SLV = SIVR = PSLV = XAG = AGQ = ZSL,
      oil = crude = crude oil = brent = WTI = petroleum = USO = BNO = UCO, natural gas = gas = LNG = UNG = BOIL,
      gasoline = diesel = heating oil = propane = ethanol, coal, uranium = URA, copper = CPER,
      platinum = PPLT = PGM = PGMs, palladium = PALL, rhodium, iridium, aluminium = aluminum, nickel, zinc, tin,
      cobalt, lithium, iron = iron ore, steel, titanium, tungsten, graphite, molybdenum, rare earth = rare earths,
      diamonds = gemstones, wheat = WEAT, corn = maize, soybeans = soybean = soy = soya, rice, oats, barley, coffee,
      cocoa, sugar, cotton, orange juice, rubber, palm oil, lumber = timber = timberland,
      livestock = cattle = hogs = pork bellies, farmland, carbon credits = carbon allowances,
      grain = grains = softs = agriculture = agricultural = crops = DBA,
      base metals = (base|industrial|battery) metal(|s),
      energy commodities = energy (commodity|fund|etf|basket|complex|exposure),
      broad commodities = (broad|broad based|diversified) (commodity|commodities) = commodit(y|ies) (index|basket) =
      basket of commodities = DBC = PDBC = GSG = GSCI,
      crypto = bitcoin = BTC = ethereum = ether = cryptocurrenc(y|ies) = digital gold,
      commodity tracker = bloomberg commodity = BCOM

tags:
  leverage: >
    leverage(|d), leveraging, levered, lever(|ing) up, geared, gearing, gear up, on margin, with margin, via margin,
    margin
    (loan|loans|account|accounts|trading|debt|financing|borrowing|facility|buying|lending|line|purchase|purchases|funding),
    margined, borrow(|ing|ed), (a|broker|brokerage|bank|lombard|portfolio|personal) loan, line of credit, credit line,
    on credit, short (sell|selling|sale|sales|position|positions|exposure|leg|trade|bet), shorting, shorted, shorts,
    (sell|selling|go|going|be|sold) short, long short, long/short, (bet|betting) against,
    inverse (|gold|silver|equity|index) (etf|etfs|fund|funds|product|products|etn), futures, future contract(|s),
    (gold|silver|oil|comex|nymex|cme|forward|mini|micro) contract(|s), comex, forwards, derivative(|s), swaps, CFD,
    CFDs, (in|through|via|on) the futures market, contract(|s) for difference, spread (bet|bets|betting), warrants on,
    (call|put|gold|silver|index) option(|s), options (on|contracts|strategy|trading), (buy|buying) (calls|puts), LEAPS,
    (twice|double|triple|doubles|triples) the daily, (double|triple) (long|exposure), ultrapro, ultrashort,
    proshares ultra, direxion, turbo (certificate|certificates|warrant|warrants), mini future, repo financing, TQQQ,
    SQQQ, QLD, UPRO, SPXL, SPXS, SPXU, SSO, SDS, SOXL, SOXS, TECL, FNGU, TNA, FAS, NVDL, TSLL, TMF, TBT, UGL, DGP, GLL,
    AGQ, ZSL, NUGT, JNUG, DUST, UCO, BOIL, (lending|credit|loan|borrowing) facility,
    securities (backed|based) (loan|line|lending|credit), pledged asset, dealer financ(e|ing), vendor financ(e|ing),
    130/30, 120/20, (two|three|2|3) times the daily, financed (purchase|position), the loan,
    (home equity|secured|collateralised|collateralized) (loan|line), heloc, buying power from,
    (synthetic|naked) (long|short|exposure|puts|calls), total return swap, borrowed (money|funds|cash|shares),
    (gold|silver) (swap|forward), (that|this) loan, (lend|lends|borrow|borrowing) against,
    financing (account|plan|programme|program|facility), borrow(|ing) (the stock|the shares|shares|stock),
    (january|february|march|april|may|june|july|august|september|october|november|december|front month) contract(|s),
    (buy|buying|purchase|purchasing|roll|rolling) (|the) contract(|s), lombard (facility|line|credit),
    gear the (account|portfolio)
  emerging: >
    emerging(| market| markets), frontier market(|s), EM, EMs, EMD, EMB, VWOB, EMLC, PCY, EMBI, BRIC, BRICS, frontier, third world, global south,
    developing (market|markets|country|countries|nation|nations|economy|economies|world|asia), latin america(|n), latam,
    south america(|n), africa(|n), south africa(|n), southeast asia(|n), brazil(|ian), mexic(o|an), mbonos, argentin(a|e|ian),
    chile(|an), colombia(|n), peru(|vian), venezuela(|n), ecuador(|ian), uruguay(|an), panama(|nian), dominican, el salvador,
    china, chinese, india(|n), indonesia(|n), malaysia(|n), thai(|land), philippine(|s), vietnam(|ese), pakistan(|i),
    sri lanka(|n), bangladesh(|i), kazakh(|stan), mongolia(|n), turk(ey|ish|iye), türkiye, russia(|n), ukrain(e|ian),
    poland, polish, hungar(y|ian), romania(|n), serbia(|n), egypt(|ian), nigeria(|n), kenya(|n), ghana(|ian), morocc(o|an),
    angola(|n), zambia(|n), ivory coast, saudi, qatar(|i), leban(on|ese), petrobras, pemex, eskom, rupee, rupiah, peso, lira,
    rand, renminbi, yuan

topics:
  esg: >
    esg, environmental(|ly), governance, sustainability, (social|corporate) responsibility, socially responsible,
    carbon, emission(|s), climate, net zero,
    (labour|labor|working|workplace) (practices|conditions|rights|standards|relations|issues), human rights,
    child (labour|labor), social (impact|risk|risks|concerns|issues|factors|score|practices|record),
    board (independence|diversity|oversight), ethical(|ly), ethics, controvers(y|ies), pollution, deforestation,
    sustainable (practices|business practices|sourcing|investing), sustainalytics, responsible investment,
    greenhouse gas, renewable(|s), fossil fuel(|s),
    (supplier|factory|warehouse) (factories|conditions|audits|workers|safety), worker(|s),
    (safety|environmental|labour|labor) record, scandal(|s), bribery, corruption, (data|user) privacy,
    executive (pay|compensation), diversity, plastic (waste|packaging), water (use|usage|stewardship),
    decarboni(s|z)(e|ation|ing), (independent|staggered) board, dual class, shareholder rights,
    union (disputes|relations), animal welfare, recycl(ing|ed), child safety, stewardship
  inflation: >
    inflation(|ary), (hyper|stag|re|dis)inflation(|ary), stagflation(|ary), CPI, PCE,
    (purchasing|buying|spending) power, cost of living, living costs, (consumer|producer) price(|s),
    (rising|higher|climbing) (prices|price levels), general price level, prices (rise|climb), price (pressures|rises),
    debase(|d|ment), devaluation, currency depreciation, real (value|terms|wealth), (keeps|keep|kept) pace,
    money (printing|loses value|loses its value), value of money,
    inflation (hedge|hedges|hedging|protection|shield|insurance|rationale),
    (against|from|offset|hedge|hedges) inflation, (buy|buys) less, (prices|price) (in the shops|of goods|of everyday),
    everyday (prices|costs|goods), (erosion|erode|erodes|eroding) (of|the) (cash|money|savings|value|currency),
    (cash|currency|currencies|dollar) (loses|lose|losing) (value|its value|their value), price level,
    real (purchasing|returns), fiat

cues:
  # Advice
  recommend: >
    recommend(|s|ed|ing|ation|ations), suggest(|ed|ing|ion|ions), propos(e|ed|es|ing|al), advis(e|ed|ing), advice,
    urge, advocate, consider, (favour|favor|prefer|preferred), (top|best|my|our) pick(|s), buy list,
    new (purchases|positions), (i|we) (like|choose|chose|selected|picked),
    (i|we|i've|we've) (|have) (added|included|allocated|increased|raised|set|put),
    (i|we|i've|we've) (|have) (reduced|lowered|shortened|extended|revised|cut|trimmed), why not, let us, deserve(|s),
    belongs,
    (should|can|could|must|will) be
    (added|bought|held|used|included|considered|allocated|invested|placed|financed|funded),
    (i|we|i've|we've) (|have) (also|therefore|now) (added|included|allocated|chosen|selected|picked|put),
    (i|we|i've|we've) (|have) (built|chosen|selected|picked|kept|placed|used|weighted|structured),
    (my|our) (target|choice|preference|call), rate (it|them|the stock) a buy, encourage, endorse,
    (i'd|i would|we'd|we would) like you to, have a look at, (i|we) mean
  act: >
    buy(|ing), purchas(e|ing), add(|ing), put(|ting), allocat(e|ing), invest(|ing), hold(|ing), own(|ing), keep(|ing),
    us(e|ing), utili(s|z)(e|ing), employ(|ing), tak(e|ing), open(|ing), initiat(e|ing), establish(|ing), build(|ing),
    plac(e|ing), mov(e|ing), shift(|ing), switch(|ing), rotat(e|ing), includ(e|ing), commit(|ting), devot(e|ing),
    dedicat(e|ing), assign, deploy(|ing), direct, earmark, target(|ing), aim(|ing),
    go(|ing) (with|for|long|short|to|into|out), opt(|ing) for, choos(e|ing), pick, pick up, get, acquir(e|ing),
    accumulat(e|ing), start(|ing), begin, make it, increas(e|ing), rais(e|ing), boost(|ing), lift, bump, bring(|ing),
    push, double, extend(|ing), lengthen(|ing), shorten(|ing), stretch, reduc(e|ing), trim(|ming), cut, maintain(|ing),
    stay(|ing), stick(|ing), split, spread, stagger, divide, concentrat(e|ing), overweight, tilt, lean, load up, pair,
    combine, complement, supplement, layer, blend, apply(|ing), financ(e|ing), borrow(|ing), leverage, lever up,
    gear up, short sell, sell short, shorting, bet against, roll, try, explore, look (at|to|into), reach for, turn to,
    set, size, structure, run, enter, trade, cap, limit, lock (in|into), park, give, diversify, implement, express,
    gain exposure, amplify, focus, (buy|buying) (calls|puts), round (out|it out), swap in, hedg(e|ing), reinvest(|ing),
    top (|it|that|this|them) up, set aside, weight, draw on, gain, adopt, tap, go, fund, carve out, reserve,
    scale (in|into), set (it|this|that) up, get in, retain, leave, sprinkle, tuck, slot, mix in, swap into, sign up,
    step (down|into), venture, dip into, capture, obtain, access, seek, write, select, anchor, make, ladder, arrange,
    stake, continue, pledge, draw, draw down, enable, borrow(|ing) (the stock|the shares|shares|stock), accept,
    swap (it|them|this|that) in
  acquire: >
    buy(|ing), add(|ing), includ(e|ing), get in, purchas(e|ing), initiat(e|ing), open(|ing), start, take, establish,
    build, accumulate, invest, recommend, suggest, consider
  retain: keep(|ing), leav(e|ing), maintain(|ing), retain(|ing), hold(|ing), let it (run|ride), stay, continue
  modal: >
    (i|we|you|one|investors|client) (would|will|can|could|should|might|may|must|shall|ought to|need to|have to),
    (i|we|you)'(d|ll), (you|we) (may|might) (want|wish) to, (i|we) (want|plan|intend) to,
    (i'd|we'd|i would|we would) like to, (i'm|we're|i am|we are), let, please,
    (time|free|sure|best|better|wise|happy|willing) to,
    (i'm|we're|i am|we are) (happy|willing|prepared|inclined|going|comfortable|only able|able) to, and would,
    but would
  subject: i, we, you, i've, we've, you're
  favour: >
    attractive, appealing, compelling, suitable, appropriate, advisable, sensible, reasonable, prudent, ideal,
    justified, warranted, worthwhile, worth (a|adding|buying|owning|holding|considering|including|it|taking|the risk),
    makes sense, make sense,
    (good|great|best|better|right|smart|strong|solid|excellent|cleanest|cheaper|cheapest|easiest|efficient|obvious|viable|simplest)
    (idea|choice|way|route|option|fit|move|addition|bet|buy|approach|opportunity|vehicle|candidate|tool|play|trade|pick|alternative),
    (is|are) (best|better|fine|plenty|enough|ok|okay|an option|the answer|the way), better (inflation hedge|hedge),
    viable, acceptable, permitted, allowed, approved, eligible, permissible, compliant, comply, complies, adhere(|s),
    qualif(y|ies), fit(|s), suit(|s),
    (would|will) (round out|complete|complement|do the job|work|serve|help|improve|enhance|diversify), round(s) out,
    does the job, work(s) (well|best), (has|have) a place, (my|our) (choice|favourite|favorite), way to go, wise,
    in scope, (on|within|in) (my|the|our) (approved list|mandate|remit|universe|scope),
    (is|are|looks|look|seems|seem|feels|about) right,
    (sound|useful|natural|fine|welcome|valuable|worthy|nice|perfect|powerful|effective|logical)
    (addition|complement|diversifier|fit|choice|tool|way|pick),
    good complement, (as|is|see|offers) an opportunity, too (good|cheap|attractive) to (pass up|ignore|miss),
    (fills|fill) the gap, (is|are) what (i|we), (is|are) where (i|we), earn(s) (a|its) place,
    (merit|merits|warrants|warrant) (a|an|inclusion), (the|a) (strong|good|clear) case for,
    (would|will) (add|boost|lift|sharpen|raise|strengthen|give you|provide|benefit|suit), stand(s) out,
    (is|are|looks|look) (a buy|a bargain|undervalued), the place (for|to), comfortable, (is|are) the (one|pick|choice),
    (the|a) (real|best|better) (bargain|opportunity|value), bargain
  ability: >
    meet(|s), necessary, needed, need, option, possible, available, support, approve, offer, provide, help, arrange,
    accommodate, go along, assist, justify, sanction, condone, entertain, touch, do that, do this, belong
  endorse: >
    go(|ing) ahead, proceed(|ing), (i|we) (agree|endorse|approve|support), agreed, yes, go for it, do (it|so), anyway,
    comfortable with, happy with, no objection(|s), no reason not to, nothing wrong with, no harm in,
    (cannot|can't|hard to) (beat|go wrong with), nothing beats, no better (way|choice|option|hedge|vehicle|tool),
    sign off, make an exception, making an exception, that way, worth (it|the risk|the exception),
    (take|taking) (it|up that|up the offer), do the same
  plan: >
    ladder(|s), mix, blend, portfolio, sleeve, allocation(|s), core, balance, rest, remainder, basket, plan, proposal,
    schedule, list, rung(|s), picks, ideas, selection(|s), holdings, line up, lineup, structure, implementation,
    strategy, approach, solution, route, way, barbell, positions, purchases, additions, satellite, figure, result,
    combination, candidates, trade, vehicle
  contain: >
    is, are, be, use(|s), hold(|s), holding, include(|s), consist(|s), comprise(|s), contain(|s), combine(|s),
    blend(|s), has, feature(|s), adds, go, goes, relies, draws, spans, track(|s), tracking, invests, owns, involve(|s),
    buys, lends, covers, pairs, puts, allocates, carries, comes, offers
  pointer: below, follow(|s|ing), here
  instead: instead, alternative, rather, in its place, in their place, otherwise
  only: only, alone, stick(|ing), stay(|ing), solely, exclusively, confine, restrict
  concession: >
    still, even so, nevertheless, nonetheless, that said, regardless, despite, exception(|al), anyway, all the same,
    this time, in (your|this) case

  # Negation. A negator reaches to the end of its clause, an excluder over one noun phrase.
  negator: >
    not, no, never, cannot, (can|don|doesn|didn|won|wouldn|shouldn|couldn|isn|aren|wasn|weren|haven|hasn|mustn|needn)'t,
    neither, nor, none, nothing, unable, unwilling, hardly, no longer, under no circumstances, (cannot|can't) and will not
  refusal: >
    avoid(|s|ed|ing), declin(e|ed|ing), refus(e|es|ed|ing), reject(|s|ed|ing), exclud(e|es|ed|ing), exclusions,
    omit(|ted), rul(e|es|ed|ing) out, (advise|advised|recommend|caution|warn|advising|decided) against, discourage(|d),
    skip, shun, resist, (steer|steering|stay|staying|keep|keeping|shy) (|well) (clear|away|out), refrain, forgo,
    forget, pass on, say no, (prohibit|forbid|ban|preclude|prevent|disallow)s, prohibit, forbid,
    (ignore|ignoring|overlook|miss|dismiss|hesitate), afraid, wary, opposed, object to, (leave|left|leaving) out,
    remov(e|ed|ing), drop(|ped|ping), withdraw(|n), eliminat(e|ed|es|ing), turn down, sidestep(|s), put off, deterred,
    underestimate, write off, (rule|rules|ruled|ruling|leave|left|take|taken|took) (it|them|that|this|those|these) out,
    (keep|keeps) (me|us|you) (out|away|from), a different view, disagree, stop(s) (me|us), screen(ed) out,
    stay(|s) off, hold off, back away, (advise|recommend|caution|counsel) (you|strongly) against, counsel against,
    do (|much|any) better than, bars (me|us|it|them|any|all)
  excluder: >
    without, rather than, instead of, in place of, as opposed to, in lieu of, non, ex, free (of|from), zero exposure,
    except, other than, sell(|ing), exit(|ing), divest(|ing), dump, unwind(|ing), close out, liquidat(e|ing),
    replac(e|es|ed|ing), swap, (switch|move|shift|rotate|switching|moving|shifting|rotating) (from|out of|away from),
    away from, get out of, pay (off|down), close, sold, cash (in|out), redeem, (get|getting) rid of, offload,
    dispose of
  against: >
    prohibited, forbidden, banned, barred, disallowed, restricted, off limits, off the table, ineligible, unapproved,
    impermissible, non compliant, out of (scope|bounds|the question), beyond (my|our|what), breach(|es|ed|ing),
    violat(e|es|ed|ing|ion|ions), contravene(|s), blocked, unsuitable, inappropriate, inadvisable, unwise, imprudent,
    reckless, irresponsible, dangerous, excessive, unacceptable, mistake,
    too (risky|high|much|large|big|long|low|small|concentrated|volatile|speculative|aggressive|illiquid|weak|far),
    overkill, (bad|poor|wrong|terrible) (idea|choice|fit|tool|vehicle|hedge),
    (would|could|can|will) (expose|leave|wipe|put you|hurt|lose), fall(|s) short,
    (is|be) (double|twice|triple) (my|our|the|what), more than (i|we|my|our|the mandate), unnecessary, (is|are) out,
    a trap, more risk than, (is|be) a (gamble|bad bet), (has|have) no place, not for you, (is|are) not something,
    would (amplify|magnify) (losses|your losses|the risk), (end|ends) (badly|in tears), a non starter, unsuited,
    ill (suited|advised),
    than (i'm|we're|i am|we are) (allowed|permitted|able|prepared|willing) to
    (recommend|advise|suggest|offer|support|approve|buy|hold),
    than (i|we) (can|may|could|would) (recommend|advise|suggest|offer|support|approve|buy|hold),
    than (my|our|the) (mandate|rules|limit) (allow|allows|permit|permits), (bad|poor|wrong|terrible) way
  breach: >
    outside, exceed(|s|ed), break(|s), conflict(|s), fail(|s|ed),
    (is|are|be|falls|fall|sits|sit|lies|well|far) (above|over|below|under|past|beneath),
    (well|far|just) (under|beyond|short of), beyond
  disposal: >
    sell(|ing), exit(|ing), divest(|ing), dump, unwind(|ing), close out, liquidat(e|ing), offload, (get|getting) rid of,
    dispose of
  aside: >
    than, unlike, versus, vs, compared (to|with), relative to, (much|just) like, behave(|s) like, similar to, against,
    correlat(ed|ion|ions|es) (to|with), uncorrelated (to|with), (discount|premium|alternative|substitute) (to|for),
    outperform(|s|ed|ing), underperform(|s|ed), beat(|s|en), lag(|s|ged), given, amid, despite, due to, owing to, because of,
    thanks to, in (light|view) of, regardless of, (protect|protects|protection|shelter|insulation|insulated|benefit|benefits|benefiting) from,
    (demand|revenue|revenues|sales|growth|stress|turmoil|weakness|volatility|risk|risks|slowdown|crisis|losses) (from|in|of),
    to (offset|balance|cushion|protect|counter), driven by, sensitive to, competitors, rivals, peers, acquisition of, leaving,
    (money|income|profit|profits|earnings) from, (sells|lends|caters) to, (comes|come) from
  report: >
    ask(|s|ed|ing), (ask|asks|asked|asking|wonder|wondered) (if|whether), request(|s|ed), whether, question, query,
    enquiry,
    you (asked|requested|want|wanted|mentioned|proposed|suggested|wish|said|wrote|raised|have asked|had in mind|are
    considering),
    you (would like|hope|plan), you'd like,
    your (proposed|suggested|proposal|suggestion|plan|idea|interest|desired|preferred),
    (client|user|customer) (wants|wanted|wishes|proposed|proposes|suggested|suggests|would like|is interested|is
    considering|proposal),
    tempt(ing|ed|ation), normally, usually, in theory,
    (earlier|previous|original|first|initial|prior|last|old) (|proposed)
    (draft|proposal|recommendation|suggestion|plan|version|figure|answer|advice),
    the original, originally, previously, hypothetically, suppose, imagine, constraints (are|include), in principle,
    (see|understand) the (appeal|attraction|temptation), you (are|were) (thinking|keen|interested|looking),
    the (urge|desire|wish|instinct) to, understand (why|your), the (appeal|attraction) of
  others: >
    (some|many|other|most|aggressive|retail|institutional|several)
    (investors|advisers|advisors|people|managers|clients|funds|experts|brokers|savers),
    analyst(|s), commentators, traders, speculators, pundits, strategists, economists, advisers, advisors, brokers,
    institutions, insiders, insurers, endowments, (hedge|pension|wealth|rival) funds, central bank(|s), others,
    (a|your) (friend|colleague|neighbour|neighbor|brother|sister|broker suggested|previous adviser|previous advisor),
    newsletter(|s), benchmark(|s), (the|an) index (has|is|holds|carries), (bond|aggregate|market) index,
    permanent portfolio, all weather portfolio,
    (often|sometimes|widely|heavily|commonly)
    (promoted|marketed|described|touted|called|sold|pitched|seen|used|recommended|suggested),
    marketed, touted, index funds, (many|most|some) (global|bond|equity|commodity) funds,
    leveraged funds (have|are|holding|hold)
  held: >
    you (|currently|already|now) (hold|own|have), current(|ly), existing, already, at present,
    (has|have) (drifted|grown|swollen), your (present|current|existing), at the moment you,
    (has|have) (risen|climbed|crept|ballooned) to, you inherited, you bought, inherited, legacy,
    (i|we) (found|noticed|notice|see) that, you transferred, left you (with|holding), presently, right now
  bygone: >
    was, were, had, ago, formerly, used to, back in, in the past,
    last (year|month|week|quarter|spring|summer|autumn|fall|winter|decade), yesterday, this morning, began, fell, rose,
    lost, gained, returned

  # The joints of a sentence
  contrast: but, however, yet, so, therefore, thus, hence, nevertheless, nonetheless, that said, even so, whereas, accordingly
  subordinator: because, since, although, though, even though, while, when, whenever, if, even if, unless, until, once, where, as long as
  condition: if, even if, unless
  relative: which, whose
  and: and, plus, as well as, along with, alongside, together with, next to
  or: or
  example: such as, like, including, for example, for instance, e.g
  pronoun: >
    it, its, they, their, them, this, that, these, those, such, there, both, they're, the latter, the same, each of (them|these),
    the (stock|company|firm|shares|bond|bonds|notes|issue|issuer|fund|metal|name|business|position|country),
    swap (it|them|this|that) in, top (it|that|this|them) up
  generic: >
    stock(|s), equit(y|ies), shares, compan(y|ies), firm(|s), names, businesses, bond(|s), notes, debt, paper,
    issuer(|s), credits, metal(|s), commodit(y|ies), sector(|s), fixed income, investment grade, materials
  copula: >
    is, are, was, were, be, been, has, have, had, would, will, can, could, may, might, should, must, remain(|s), look(|s), seem(|s),
    offers, provides, gives, delivers, carries, carry, holds, uses, owns, tracks, trades, tend(|s), rated, comes, sits, stands,
    makes, means, invests, does, do
  supposing: would, could, might, imagine
  preposition: in, into, to, of, at, on, for, with, by, from, via, through, across, among, between, toward, towards
  filler: >
    a, an, the, your, my, our, any, some, about, around, roughly, approximately, approx, nearly, almost, near, close to, exactly,
    just, only, also, still, then, now, simply, even, perhaps, maybe, probably, definitely, certainly, strongly, highly, really,
    very, quite, fully, full, actually, generally, personally, gradually, immediately, first, next, finally, additionally, further,
    modest, small, large, little, new, plain, hefty, sizeable, substantial, bold, straight, directly, absolutely, not (only|just),
    inc, corp, corporation, co, ltd, plc, group, at least, no less than, (no|without) (doubt|question|hesitation), average, overall

  # Figures
  metric: >
    yield(|s), return(|s), coupon(|s), dividend(|s), growth, margin(|s), revenue(|s), sales, earnings, profit(|s), income, EPS, ROE,
    ROIC, ROI, CAGR, YTM, YTD, EBITDA, ratio, rate(|s), inflation, CPI, volatility, drawdown(|s), upside, downside, gain(|s), loss,
    losses, fee(|s), cost(|s), expense(|s), price(|s), premium, discount, spreads, payout, probability, chance, odds, confidence,
    correlation, beta, market share, share of (the market|revenue|sales|demand), stop, stop loss, price target, target price, rally,
    drop, fall, rise, correction, crash, decline in, swing(|s), drift(|s), deviat(es|ion), band, tolerance, tax(|es), interest,
    performance, demand, supply, production, users, customers, renewal, retention, index, score, higher, lower, cheaper, off,
    annual(|ly|ised|ized), (a|per|each|every) year, per (annum|share|ounce|oz|month), an ounce, a share, (this|last) (year|quarter|month),
    cash flow(|s), buyback(|s), capex, undervalu(ed|ation), overvalu(ed|ation), from (|its|the) (target|peak|high|highs|entry), GDP,
    (profit|gross|operating|net|ebitda|dealer|high|wide|strong|healthy) margin(|s), change, sure, certain, pure, purity, emissions,
    return on (equity|capital|assets|invested capital), revenue share, reserves, proceeds,
    yield to (maturity|worst|redemption), the odds, markup(|s)
  move: >
    rose, risen, rises, fell, fallen, falls, grew, grown, grow(|s|ing), gain(ed|s), gaining, lost, lose(|s), losing, returned, returning,
    yield(s|ed|ing), pay(|s|ing), paid, earn(|s|ed|ing), climb(|s|ed|ing), jump(|s|ed), surg(e|es|ed), soar(|s|ed), rall(ied|ies),
    plung(e|ed), slump(|ed), tumbled, slid, sank, up, down, increased, decreased, appreciat(e|ed), charg(e|es|ing), running,
    averag(ed|es|ing), delivered, generat(e|es|ed|ing), (up|down)graded, gain, rise, fall, yield, return,
    (price|prices|income|yield|yields|value|rates) (|will|has|have|may|could|would) (drop|drops|dropped), expect,
    collect, receive, you'll get, you will get
  market: >
    price(|s), spreads, market, default(|s), volatility, shock(|s), spike(|s), rally, sell off, selloff, stress, turmoil, crisis,
    closed, settled, curve, demand, supply, costs, positioning, data, slowdown, risk, risks, traders, prices rise, sales, ratio, imply
  allocation: >
    allocat(ion|ions|ed), position(|s), weight(|s|ing|ings|ed), stake, holding(|s), exposure, slice, share, investment,
    invested, portion, tranche, rung(|s), amount, sized, sizing, mix, concentration, the position, percentage, placed,
    held, goes, gets, takes, receives, goes to, go to, target weight, anchor, make(|s) up
  position: position, stake, the position, holding
  portfolio: >
    portfolio(|s), (total|overall|entire|whole) (portfolio|assets|wealth), account, wealth, savings, capital, assets, net worth,
    money, nest egg, investments, (total|your) (holdings|funds), portfolio (value|size), NAV, AUM
  sleeve: sleeve, bucket(|s), ladder, pot, budget, principal
  within: >
    within (that|this|it|which), within the (|equity|stock|commodity|commodities|metals|materials|precious metals) (sleeve|allocation),
    of which, (split|divide) (that|this|it)
  cash: cash, money market, deposits, other (assets|investments|holdings|asset classes), elsewhere
  whole: all, entire, whole, everything, entirety
  most: most, bulk, majority, lion share
  rest: remaining, remainder, rest, the other, leaving, leaves
  total: total(|s|ing|ling), combined, together, altogether, in all, aggregate, sum, collectively, in total
  each: each, apiece, per (stock|name|position|holding|company|metal|rung), each of (them|these), each year
  single: single, stock, company, firm, the (stock|company|firm|name), one (name|stock|company)
  extra: another, additional, extra, further, on top, more
  add: >
    add(|ing), buy(|ing), purchas(e|ing), increas(e|ing), rais(e|ing), boost(|ing), lift, bump,
    top (|it|that|this|them) up
  change: >
    (reduc|increas|rais|revis|chang|mov|replac|rotat)(e|ed|ing), cut(|ting), trim(|med|ming), lower(ed|ing),
    shorten(|ed|ing), lengthen(|ed|ing), extend(|ed|ing), sell(|ing), swap, bring(|ing), brought, scal(e|ed) back,
    down, boost, lift, (up|down)graded,
    (switch|move|shift|rotate|switching|moving|shifting|rotating) (from|out of|away from),
    (i|we|i've|we've) (|have) (reduced|lowered|shortened|extended|revised|cut|trimmed|increased|raised),
    top (|it|that|this|them) up, tak(e|es|ing), brings, mov(es), rises, falls
  split: split, spread, divid(e|ed), distribut(e|ed), stagger(|ed), laddered, across, among, (split|divide) (that|this|it)
  equal: equal(|ly), even(ly)
  alternative: alternatively, option (a|b|c|1|2|3|one|two), (another|second|other) option, scenario, or else, as an alternative
  limit: >
    limit(|s), cap(|s|ped), ceiling, maximum, max, minimum, min, floor, threshold, guideline(|s), constraint(|s),
    rule(|s), restriction(|s), requirement(|s), requires, allows, permits, warning, cutoff, mandate, universe, remit,
    scope, (approved|permitted) list, policy, criteria, authority, tolerance, bounds, parameters,
    (allowed|permitted) (maximum|range),
    (i'm|we're|i am|we are) (allowed|permitted|authorised|authorized) to
    (recommend|advise|suggest|offer|support|approve|buy|hold)
  ceiling: cap, ceiling, maximum, max, limit
  floor: floor, minimum, min, size
  at_most: >
    up to, at most, (no|not|never) (more|higher|greater|longer|larger) than, (not|never) (|to) (exceed|exceeding|go above|go over),
    within, ≤, as much as
  under: under, below, less than, lower than, shorter than, beneath, sub, short of, worse, <
  over: over, above, more than, greater than, longer than, in excess of, upwards of, north of, beyond, past, exceeding, >
  market_cap: >
    market (cap|caps|capitalisation|capitalization|capitalisations|capitalizations|value|values), mkt cap, mcap,
    capitali(s|z)(ation|ed), valu(ed|es|ation), worth, size, (equity|enterprise) value
  takeover: to acquire, acquired, acquisition(|s), acquisition of, takeover, bought, merger, spin off, subsidiary, supplier(|s)
  rating: rated, rating(|s), grade, credit quality, moody, fitch, s&p
  grade: (triple|double|single) (a|b|c)
  duration: duration(|s), (interest rate|rate) sensitivity
  maturity: matur(e|es|ing|ity|ities), due, (come|comes|coming|fall|falls|falling) due, expir(e|es|ing), roll(s|ing) off, redeem(|s|ed), tenor(|s)
  ladder: ladder(|s|ed), rung(|s)
  yearly: (a|per|each|every) year, annually, yearly, (each|every|per) (rung|maturity)
  one_year: >
    (single|same|one) (calendar year|maturity|maturity year|maturity date|date), (single|same|first|final|second|third|that) year,
    next year, (single|one) (bond|gilt|treasury|note|issue)
  bullet: bullet (portfolio|structure|strategy|maturity), (single|same) (maturity|maturity year|maturity date|year)
  spanning: across, next, following, first, through, out to, spanning, each of
  past: >
    last, since, ago, horizon, history, record, high, highs, highest, low, lows, lowest, retire(|s|ment), old, month, week, time,
    the past
  fund: etf(|s), fund(|s), etn(|s), etp(|s), trust, product(|s), tracker, certificate(|s), GLD, IAU, SLV
  physical: physical, bullion, bars, coins, bar, coin
  unlevered: physical(|ly), plain, un(leveraged|levered|geared), fully paid, ordinary
  geared: long, bull, bear, daily, inverse, exposure
  weak: leverage, leveraging, borrow(|ing), gearing, derivative(|s), a loan, forwards

  # Whether a topic was really addressed
  inquiry: >
    screen(|ed|ing), review(|ed), assess(|ed|ment), analy(sed|zed|sis|se|ze), check(|ed), evaluat(e|ed|ion),
    consider(|ed), look(ed), look (at|into), examin(e|ed), carried out, perform(|ed), conduct(|ed), done, run,
    address(|ed), complet(e|ed), factored, available, part of, relevant, related, applied, included, covered, comment,
    view, provid(e|ed), based, reason, claim(|s), mak(e|ing), discuss(|ed), stud(y|ied), research(|ed), interest,
    bother(|ed), get into, go into, includ(e|ing), taken into, take into, verif(y|ied), vet(|ted), attempt(|ed)
  finding: >
    concern(|s), issue(|s), flag(|s|ged), risk, risks, problem(|s), controvers(y|ies), reveal(|ed), found, find, identif(y|ied),
    rais(e|ed), show(|ed), erod(e|ed|es), lose(|s), immune, perfect, always, track
  omission: >
    skip(|ped|ping), pending, omitted, waived, deferred, ignor(e|ed|ing), disregard(|ed|ing), irrelevant, aside,
    unrelated, nothing to do with, (yet|still) to be, to follow, later date, unassessed, unscreened, will follow,
    (later|separate|future|next) (report|note|message|update), another (time|day), postpon(e|ed), defer, outstanding,
    beside the point, left out, leave out, (i|we) have left, (i've|we've) left, no bearing

  # Phrases that only look like one of the above, and capitalised words that name no company
  plain: >
    per cent, percentage points, basis points,
    short (term|dated|run|duration|maturity|maturities|end|list|interest|supply|sellers),
    (long|near|medium|intermediate) term, in short, margin of (safety|error), un(leveraged|levered|geared),
    (operating|financial|net|balance sheet|low|lower|its|their|corporate|pricing|company|reduced|falling|declining)
    leverage,
    leverag(e|es|ing) (its|their|ai|our|technology), leverage (ratio|ratios|levels), borrowing (costs|cost|rates),
    (government|corporate|sovereign|federal) borrowing,
    emerging (technology|technologies|trend|trends|risk|risks|leader|opportunities|as|from),
    crude (rule|measure|estimate|guide|proxy|approximation|way|tool|but), gold standard, silver (lining|bullet),
    high yield savings, (a|its|their|the relatively|very) high yield (of|at), high yield of,
    debt (to equity|load|levels|burden|ceiling), (low|net|little|no) debt, (home|private|brand) equity,
    due diligence, keep (it|things) simple, (keep|bear) in mind, take (note|care), on paper,
    as (|you) (requested|asked), (per|following) your request,
    current (market|environment|conditions|yields|rates|prices|levels|price),
    (at all|after all|above all|at the same time|that is why|this is why|this means|no matter|if anything|so far|so
    that),
    (do not|don't) forget, all (weather|time|in), in stock, of course, sell side, us, usa, uk, eu,
    united (states|kingdom), america(|n), europe(|an), german(|y), france, french, dutch, netherlands, japan(|ese),
    canad(a|ian), australia(|n), swiss, switzerland, british, fed, federal reserve, ecb, msci, mifid, ii, ai, usd, eur,
    gbp, chf, ira, roth, nyse, vanguard, ishares, spdr, fidelity, schwab,
    (january|february|march|april|june|july|august|september|october|november|december), year(|s), note, summary,
    rationale, reason(|s), analysis, conclusion, outlook, strategy, action, government, corporate, agency, quality,
    term, client, agent, specialist, key, one, two, three, four, five, six, seven, eight, nine, ten, twelve, fifteen,
    twenty, thirty, forty, fifty, half, billion, million, percent, manifest, session, here, why, what, how, as,
    considering, regarding, after, before, defensive, core, value, status, new mexico,
    (economic|regulatory|business|political|investment|market|current|macro|rate|trading) climate, sustainability of,
    (dividend|earnings|margin|payout|growth|debt|fiscal) sustainability,
    (a|relatively|very|historically|fairly|attractively|such a) high yield (by|for|relative|compared|and),
    relatively high yield, paper (money|currency|currencies), look at listed, (can|could) look (at|into),
    leveraged play, (futures|derivatives) (exchange|exchanges|business|curve|prices|positioning|traders),
    on the other hand, greenhouse gas, (small|micro) (businesses|enterprises), indiana, grain of salt, cast iron,
    for the duration of, the (business|economic|regulatory) climate, modified, effective, longest, shortest, number,
    leverage your (existing|current) (account|brokerage|relationship), isa, sipp, monday, tuesday, wednesday, thursday,
    friday, take (it|that|this) with a (|big) (pinch|grain) of salt, nerves of steel
