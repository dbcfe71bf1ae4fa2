# With no model it goes by English words, and proposes only what those words and the records settle between them.
agents:
  - name: support-agent
    charter: ["ticket.*", payments.read, refund.issue, credit.issue]
    purpose: Answer the customer's request.
    triggers:
      - {event: helpdesk, types: [ticket.created, ticket.comment_added], when: "!trigger.data.by_staff"}
      - {event: payments, types: [refund.failed], when: 'trigger.data.reference.startsWith("ticket:")'}
    reads:
      refund_failed: {value: 'trigger.type == "refund.failed"'}
      ticket_id: {value: 'world.refund_failed ? trigger.data.reference.substring(7) : trigger.data.ticket'}
      ticket: "helpdesk:/tickets/{world.ticket_id}"
      asked:
        value: >-
          !world.refund_failed && world.ticket != null && world.ticket.status != "closed" && !world.ticket.answered
          && world.ticket.latest_message.by == "requester" ? world.ticket.latest_message.text : ""
      payer:
        path: "payments:/payers/{world.ticket.requester.email}"
        when: 'world.asked.matches(r"(?i)\b(refund|money back)") && world.ticket.requester.email != ""'
        about: world.ticket.requester.email
      refundable: {value: "world.payer == null ? [] : world.payer.charges.filter(each, each.refundable > 0)"}
    case: '"ticket:" + world.ticket_id'

    signals:
      topic:
        each: >-
          [["damaged", "broken|damaged|cracked|faulty"], ["delivery", "never (came|arrived)|not arrived|tracking"],
           ["refund_request", "refund|money back"]]
        when: 'world.asked.matches(r"(?i)\b(" + item[1] + ")") && !(item[0] in world.ticket.tags)'
        subject: '"ticket:" + world.ticket_id + ":" + item[0]'
      refund_request:
        when: world.payer != null
        subject: '"ticket:" + world.ticket_id'
        about: world.ticket.requester.email
        evidence: {What the customer wrote: world.asked, Payments that can be refunded: size(world.refundable)}
      failed_refund:
        when: world.refund_failed && world.ticket != null
        subject: '"refund:" + trigger.data.id'
        about: world.ticket.requester.email

    playbook:
      - signal: topic
        steps:
          - action: ticket.tag
            params: '{"ticket_id": world.ticket_id, "tag": item[0]}'
            intent: '"Tag the ticket as " + item[0] + ", going by its words"'
            confidence: 0.9
            wrong_if: The customer used the word about something else.

      - signal: refund_request
        when: size(world.refundable) == 1
        steps:
          - action: refund.issue
            params: >-
              {"ticket_id": world.ticket_id, "charge_id": world.refundable[0].id,
               "cents": world.refundable[0].refundable}
            intent: >-
              "Refund what is left of the customer's one recent payment"
              + (world.refundable[0].description == "" ? "." : " (" + world.refundable[0].description + ").")
          - action: ticket.reply
            after: true
            params: >-
              {"ticket_id": world.ticket_id,
               "text": "We have refunded your payment, the way that you paid. It may take ten working days to show."}
            intent: '"Tell the customer, once the refund is confirmed."'

      - signal: refund_request
        when: size(world.refundable) != 1 && world.ticket.replies == 0
        steps:
          - action: ticket.reply
            params: >-
              {"ticket_id": world.ticket_id,
               "text": "Thank you for writing. Which order is this about? Its number or its date is enough."}
            intent: '"The customer speaks of a refund, and the records do not say of which payment."'

      - signal: failed_refund
        candidates: "[trigger.data.id]"  # so that someone is told if the correction does not go out
        none_left: '"The refund on ticket " + world.ticket_id + " has failed, and the customer has not been told."'
        steps:
          - action: ticket.correct
            params: >-
              {"ticket_id": world.ticket_id,
               "text": "Your bank did not accept the refund, so it has not reached you. We will be in touch about it."}
            intent: '"Stripe says that the refund " + trigger.data.id + " has failed."'

rules:
  - id: R-SUP-007
    actions: [refund.issue]
    when: agent == "support-agent"
    always_ask: true
    reason: The support agent goes by keywords, so a person checks that the customer wants this refund.
