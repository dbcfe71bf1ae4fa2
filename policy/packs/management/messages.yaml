# Messages to one colleague, and the ways to take one back.

shared:
  email: &email {type: string, title: To, maxLength: 254, pattern: '^[^@\s]+@[^@\s]+$'}
  phone: &phone {type: string, title: To, pattern: '^\+[1-9][0-9]{6,14}$'}
  text: &text {type: string, title: Message, minLength: 1, maxLength: 2500}
  channel: &channel {type: string, pattern: '^[CDG][A-Z0-9]+$'}
  ts: &ts {type: string, pattern: '^[0-9]{10}\.[0-9]{6}$'}
  decision: &decision {type: string, title: Decision that sent it, pattern: '^[0-9a-f-]{36}$'}

  direct: &direct
    connection: chat
    gate: managers
    params: {type: object, required: [to, text], additionalProperties: false, properties: {to: *email, text: *text}}
    target: '"chat:" + params.to.lowerAscii()'
    subject: params.to
    reversibility: 0.3
    visibility: person
    reads: {person: "/people/{params.to}"}
    fresh_for: PT5M
    depends_on: [world.person.id]
    require:
      - {that: world.person.active, else: Their Slack account is deactivated.}
      - {that: '!world.person.guest', else: "They are a guest in Slack, and this is for colleagues."}
    write:
      method: POST
      path: "/channels/{world.person.id}/messages"
      body: '{"text": params.text, "receipt": "/decisions/" + key}'
    lookup: {path: "/channels/{world.person.id}/sent/{key}?since={now}"}
    read_back: {message: "/channels/{result.channel}/messages/{result.ts}"}
    expect: [after.message.key == key]
    compensator:
      action: message.retract
      params: &sent '{"to": params.to, "channel": result.channel, "ts": result.ts, "decision": key}'
    window: PT1H

  # Silence is no verdict, and null gives the label `unknown`.
  answerable: &answerable
    <<: *direct
    outreach: true
    read_back: {message: "/channels/{result.channel}/messages/{result.ts}/response"}
    outcome:
      after: P1D
      that: 'world.message.disliked ? false : world.message.liked || size(world.message.replies) > 0 ? true : dyn(null)'

  # A reply to feedback may be an objection, so only the person's thumb counts.
  feedback: &feedback
    <<: *answerable
    outcome: {after: P3D, that: 'world.message.disliked ? false : world.message.liked ? true : dyn(null)'}
    compensator: {action: message.retract.feedback, params: *sent}
    then:
      - {action: memory.annotate, params: '{"person": params.to, "text": params.text, "source": key}'}

  sms: &sms
    connection: sms
    gate: managers
    params:
      type: object
      required: [to, text]
      additionalProperties: false
      properties: {to: *phone, text: {<<: *text, maxLength: 1500}}
    target: '"sms:" + params.to'
    visibility: person
    fresh_for: PT5M
    write: {method: POST, path: /messages, body: params}
    lookup: {path: "/numbers/{params.to}/messages/{key}"}
    read_back: {message: "/messages/{result.id}"}
    expect: ['after.message.status in ["sent", "delivered"]'] # some carriers never confirm delivery

  taking_back: &taking_back
    connection: chat
    gate: managers
    target: '"message:" + params.channel + "/" + params.ts'
    reversibility: 1.0
    compensator: irreversible
    reads: {message: "/channels/{params.channel}/messages/{params.ts}"}
    fresh_for: PT5M
    depends_on: [world.message.text]
  same_decision: &same_decision {that: world.message.key == params.decision, else: Another decision sent that message.}

  retraction: &retraction
    <<: *taking_back
    params:
      type: object
      required: [to, channel, ts, decision]
      additionalProperties: false
      properties: {to: *email, channel: *channel, ts: *ts, decision: *decision}
    subject: params.to
    visibility: person
    require: [*same_decision]
    write: {method: POST, path: "/channels/{params.channel}/messages/{params.ts}/retraction"}
    expect: [after.message.retracted == true]
  # Slack tells nobody of an edit.
  apology: &apology
    action: message.correct
    params: >-
      {"to": params.to, "channel": params.channel, "thread": params.ts, "decision": params.decision,
       "text": "Please ignore that message. It was my mistake."}

actions:
  chase.internal:
    <<: *answerable
    title: Chase a colleague
  checkin.ask:
    <<: *answerable
    title: Ask a colleague how things are going
  brief.send:
    <<: *answerable
    title: Send a colleague a brief
  feedback.concern:
    <<: *feedback
    title: Raise a concern with a colleague
  feedback.praise:
    <<: *feedback
    title: Praise a colleague

  notice.chat:
    <<: *direct
    title: Tell a colleague what was done
    repeatable: true
    outcome: {after: P1D, that: 'world.message != null && !world.message.retracted'}
  notice.sms:
    <<: *sms
    title: Text someone what was done
    reversibility: 0.3
    repeatable: true
    compensator:
      action: message.correct.sms
      params: '{"to": params.to, "text": "Please ignore this earlier text, which was my mistake: " + params.text}'
    window: PT1H
    outcome: {after: PT1H, that: 'world.message.status == "sent" ? dyn(null) : world.message.status == "delivered"'}

  message.retract:
    <<: *retraction
    title: Retract a message
    description: The message stays, marked as retracted, and a correction follows in its thread.
    then: [*apology]
  message.retract.feedback:
    <<: *retraction
    title: Retract feedback
    description: The message and the note of it both stay, marked as retracted, and the person is told.
    then:
      - *apology
      - action: memory.annotate
        params: '{"person": params.to, "text": "This feedback was retracted.", "source": key, "retracts": params.decision}'
  message.delete:
    <<: *taking_back
    title: Delete an announcement
    description: A correction follows in the same channel.
    params:
      type: object
      required: [channel, ts, decision]
      additionalProperties: false
      properties: {channel: *channel, ts: *ts, decision: *decision}
    visibility: team
    require:
      - *same_decision
      - {that: '!params.channel.startsWith("D")', else: "A direct message is retracted, and never deleted."}
    write: {method: DELETE, path: "/channels/{params.channel}/messages/{params.ts}"}
    expect: [after.message == null]
    then:
      - action: message.correct
        params: >-
          {"channel": params.channel, "decision": params.decision,
           "text": "I removed an announcement that I posted here by mistake. Please ignore it."}
  message.correct:
    title: Correct a message
    connection: chat
    gate: managers
    params:
      type: object
      required: [channel, text, decision]
      additionalProperties: false
      properties: {to: *email, channel: *channel, thread: *ts, text: *text, decision: *decision}
    subject: 'has(params.to) ? params.to : ""'
    reversibility: 1.0
    visibility: team
    fresh_for: PT5M
    write:
      method: POST
      path: "/channels/{params.channel}/messages"
      body: >-
        {"text": params.text, "thread": has(params.thread) ? params.thread : "",
         "receipt": "/decisions/" + params.decision}
    lookup: {path: '/channels/{params.channel}/sent/{key}?since={now}&thread={has(params.thread) ? params.thread : ""}'}
    read_back: {message: "/channels/{result.channel}/messages/{result.ts}"}
    expect: [after.message.key == key]
    compensator: irreversible
  message.correct.sms:
    <<: *sms
    title: Correct a text
    params:
      type: object
      required: [to, text]
      additionalProperties: false
      properties: {to: *phone, text: {<<: *text, maxLength: 1580}}
    reversibility: 1.0
    compensator: irreversible

rules:
  - id: R-OUT-003
    actions: [chase.internal, chase.review]
    class: AUTONOMOUS
    reason: Chasing a colleague about their own work is routine.
  - id: routine-messages
    actions: [brief.send, checkin.ask, feedback.praise]
    class: AUTONOMOUS
    reason: Briefs, check-ins and praise are routine.
  - id: concerns
    actions: [feedback.concern]
    class: AUTONOMOUS
    min_confidence: 0.75
    reason: A concern goes out alone only when the agent's record shows that it is likely to be right.
  # A notice is no outreach: it must not wait for the morning, or be dropped after three chases.
  - id: notices
    actions: [notice.chat, notice.sms]
    class: AUTONOMOUS
    limit: {count: 10, per: P1D, each: params.to.lowerAscii()}
    reason: People are told of what was done about them, up to ten times a day.
