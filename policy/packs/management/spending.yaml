# Approvals in Ramp. The amount is always that of Ramp's own record.

shared:
  id: &id {type: string, pattern: '^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$'}
  reason: &reason {type: string, title: Why, minLength: 1, maxLength: 500}

  money: &money
    connection: spend
    gate: finance
    visibility: person
    fresh_for: PT1H

  a_request: &a_request
    <<: *money
    target: '"spend:" + params.request'
    subject: world.request.owner
    money: [request.amount]
  its_total: &its_total 'world.request.amount == null ? 0 : world.request.amount'

  a_claim: &a_claim
    <<: *money
    target: '"reimbursement:" + params.claim'
    subject: world.claim.person
    reads: {claim: "/reimbursements/{params.claim}"}
    money: [claim.amount]

  clawback: &clawback
    action: ledger.flag_clawback
    params: >-
      {"reference": "Ramp request " + params.request, "reason": params.reason,
       "cents": world.request.amount == null ? 0 : world.request.amount}

actions:
  spend.approve:
    <<: *a_request
    title: Approve a spend request
    params:
      type: object
      required: [request, step]
      additionalProperties: false
      properties:
        request: {<<: *id, title: Request}
        step: {type: string, title: Review step, description: As Ramp's event gave it., minLength: 1, maxLength: 100}
    amount: *its_total
    currency: world.request.currency
    reversibility: 0.6
    reads:
      request: "/requests/{params.request}"
      step: "/requests/{params.request}/steps/{params.step}"
    depends_on: [world.request.name, world.request.vendor]
    require:
      - {that: 'world.request.status == "pending"', else: The request has already been settled.}
      - {that: 'world.request.review == "pending"', else: It does not wait for Sayso's review in Ramp.}
      - {that: amount > 0, else: "Ramp states no total for it, so a person must approve it there."}
    write: {method: POST, path: "/requests/{params.request}/steps/{params.step}/approval"}
    expect: ['after.request.review == "approved"']
    may_change: [request.review, request.status]
    compensator:
      action: spend.void
      params: '{"request": params.request, "reason": "It is not what was approved."}'
    window: PT1H
    # Later steps of Ramp's workflow may still be open.
    outcome: {after: P7D, that: 'world.request.status == "pending" ? dyn(null) : world.request.status == "approved"'}

  spend.void:
    <<: *a_request
    title: Void an approved spend request
    description: Ramp can't take an approval back, so this archives the purchase order.
    params:
      type: object
      required: [request, reason]
      additionalProperties: false
      properties: {request: {<<: *id, title: Request}, reason: *reason}
    reversibility: 1.0
    compensator: irreversible
    reads:
      request: "/requests/{params.request}"
      order: "/requests/{params.request}/order"
    depends_on: [world.request.amount]
    require:
      - {that: 'world.request.review == "approved"', else: Sayso's review did not approve it.}
      - {that: world.order.exists, else: It has no purchase order to archive., instead: *clawback}
      - {that: '!world.order.is_disbursed', else: It has been billed or charged., instead: *clawback}
    write: {method: POST, path: "/orders/{world.order.id}/archival", body: '{"reason": params.reason}'}
    expect: [after.order.is_archived == true]

  expense.reimburse:
    <<: *a_claim
    title: Approve a reimbursement
    params: {type: object, required: [claim], additionalProperties: false, properties: {claim: {<<: *id, title: Claim}}}
    amount: world.claim.amount
    currency: world.claim.currency
    reversibility: 0.6
    depends_on: [world.claim.merchant, world.claim.memo, world.claim.receipts]
    require:
      - {that: 'world.claim.status == "pending"', else: The claim has already been settled.}
      - {that: world.claim.is_owed_to_them && amount > 0, else: It is not money that is owed to them.}
    write: {method: POST, path: "/reimbursements/{params.claim}/approval"}
    expect: ['after.claim.status == "approved"']
    may_change: [claim.status, claim.is_disbursed, claim.has_failed]
    compensator:
      action: expense.void
      params: '{"claim": params.claim, "reason": "It is not what was approved."}'
    window: PT1H
    # A bank's failure is not the agent's.
    outcome: {after: P7D, that: 'world.claim.has_failed ? dyn(null) : world.claim.status == "approved"'}

  expense.void:
    <<: *a_claim
    title: Cancel a reimbursement that is not yet paid
    params:
      type: object
      required: [claim, reason]
      additionalProperties: false
      properties: {claim: {<<: *id, title: Claim}, reason: *reason}
    reversibility: 1.0
    compensator: irreversible
    depends_on: [world.claim.amount]
    require:
      - {that: 'world.claim.status == "approved"', else: The claim is not approved.}
      - that: '!world.claim.is_disbursed'
        else: "It has been paid out, or is on its way."
        instead:
          action: ledger.flag_clawback
          params: '{"reference": "Ramp reimbursement " + params.claim, "cents": world.claim.amount, "reason": params.reason}'
    write: {method: POST, path: "/reimbursements/{params.claim}/cancellation", body: '{"reason": params.reason}'}
    expect: ['after.claim.status != "approved"']

gates:
  owners: {expiry: P5D}

rules:
  - id: R-TP-017
    actions: [spend.approve]
    when: amount >= 100000
    class: PROPOSE_CONFIRM
    always_ask: true
    route: owners
    expiry: P5D
    window: PT1H
    reason: An owner approves large spending.

agents:
  - name: finance-agent
    charter: [spend.approve, expense.reimburse]
    purpose: To put what waits in Ramp before the person who approves it.
    triggers:
      - {event: spend, types: [unified_requests.external_approval_request, reimbursements.ready_for_review]}
      - {event: spend, types: [webhooks.verification]} # so that an admin can read Ramp's challenge in the run
    reads:
      request: {path: "spend:/requests/{trigger.data.id}", when: has(trigger.data.step)}
      claim: {path: "spend:/reimbursements/{trigger.data.id}", when: 'trigger.type.startsWith("reimbursements.")'}
    signals:
      spend_request:
        when: world.request != null && world.request.review == "pending"
        # A request that is edited starts its review again, with a new step.
        subject: '"spend:" + world.request.id + "/" + trigger.data.step.substring(0, 8)'
        about: world.request.owner
      expense_claim:
        when: world.claim != null && world.claim.status == "pending" && world.claim.is_owed_to_them
        subject: '"reimbursement:" + world.claim.id'
        about: world.claim.person
    playbook:
      - signal: spend_request
        steps:
          - action: spend.approve
            params: '{"request": world.request.id, "step": trigger.data.step}'
            intent: '"Approve “" + world.request.name + "”, which " + world.request.owner + " asked for."'
            confidence: 0.86
            wrong_if: The purchase is not needed, or no budget covers it.
      - signal: expense_claim
        steps:
          - action: expense.reimburse
            params: '{"claim": world.claim.id}'
            intent: '"Pay back " + world.claim.person + "."'
            confidence: 0.86
            wrong_if: The expense was personal, or has been claimed before.
