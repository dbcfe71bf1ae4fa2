tenant:
  slug: lamplight
  name: Lamplight
  timezone: Europe/Dublin
  currency: EUR
  money_ref: 2000000      # €20,000: the amount that counts as the highest impact
  quorum_limit: 250000    # above €2,500, two people approve

people:
  - {email: owner@lamplight.test, name: Orla Byrne, roles: [owner, admin]}
  - {email: lead@lamplight.test, name: Sam Okafor, roles: [reviewer], groups: [support], team: Support,
     manager: owner@lamplight.test}

agents:
  - {name: helpdesk, charter: ["order.*"]}

connections:
  shop:
    kind: http
    base_url: https://shop.lamplight.test/api
    headers: {Authorization: "Bearer ${SHOP_TOKEN}"}
    idempotency: {header: Idempotency-Key, lasts: PT24H}

gates:
  support: {reviewers: support, expiry: PT8H}

actions:
  order.refund:
    title: Refund an order
    connection: shop
    gate: support
    params:
      type: object
      required: [order_id, cents]
      additionalProperties: false
      properties:
        order_id: {type: string}
        cents: {type: integer, minimum: 1}
    target: '"order:" + params.order_id'
    amount: params.cents
    reversibility: 1.0
    visibility: external
    reads:
      order: /orders/{params.order_id}
    depends_on: [world.order.status, world.order.refunded]
    require:
      - that: world.order.refunded + amount <= world.order.total
        else: That is more than the customer paid.
    write: {method: POST, path: "/orders/{params.order_id}/refunds", body: '{"cents": amount}'}
    expect: ["after.order.refunded == before.order.refunded + amount"]
    may_change: [order.refunded]
    money: [order.refunded, order.total]
    compensator: irreversible

rules:
  - id: refund-ceiling
    actions: [order.refund]
    when: amount > 1000000
    class: DENY
    reason: Finance makes refunds over €10,000.
