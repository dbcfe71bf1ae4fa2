# Wick & Shade, on top of the support pack. Its people and customers are all made up.
tenant:
  name: Wick & Shade
  timezone: America/New_York
  currency: USD
  money_ref: 5000000     # $50,000: the amount that counts as the highest impact
  quorum_limit: 50000    # above $500, two people approve

people:
  - {email: maya@wickandshade.test, name: Maya Lindqvist, roles: [reviewer], groups: [support], team: Support,
     manager: tomas@wickandshade.test}
  - {email: tomas@wickandshade.test, name: Tomas Adeyemi, roles: [owner], groups: [finance, policy]}
  - {email: jonah@wickandshade.test, name: Jonah Weiss, roles: [auditor]}

# A visitor may come back days later, and should not have to wait a minute for a hold.
gates:
  refunds: {expiry: P7D}
  replies: {expiry: P7D}
  triage: {expiry: P7D}
actions:
  refund.issue: {window: PT10S}
  ticket.reply: {window: PT10S}

rules:
  - id: everyday-refunds-first
    actions: [refund.issue]
    when: amount < 10000
    expiry: P6D
    reason: A refund under $100 is due a day sooner.
  - id: refund-ceiling
    actions: [refund.issue]
    when: amount > 200000
    class: DENY
    reason: Finance makes refunds over $2,000.
