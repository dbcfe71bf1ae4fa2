# Who works which shift. Hours, roles and phone numbers are read from the schedule, and never taken from the agent.

shared:
  shift: &shift {type: integer, title: Shift, minimum: 1}
  email: &email {type: string, maxLength: 254, pattern: '^[^@\s]+@[^@\s]+$'}
  from: &from {<<: *email, title: From}
  to: &to {<<: *email, title: To}
  offer: &offer {type: object, required: [shift, to], additionalProperties: false, properties: {shift: *shift, to: *to}}

  # It names the question by its words, so they are those of shift.callout.ask.
  answer: &answer >-
    sms:/numbers/{world.taker.phone}/answer?question={"Can you cover " + world.shift.label + "? Reply YES "
    + string(100 + params.shift % 900) + " or NO. We will confirm by text."}

  requirements:
    - &is_published {that: world.shift.is_published, else: The shift is only a draft.}
    - &is_not_over {that: now < timestamp(world.shift.end), else: The shift is over.}
    - &is_not_theirs {that: world.shift.assignee != world.taker.email, else: It is already their shift.}
    - &has_role {that: world.taker.has_role, else: They don't have the role that the shift needs.}
    - &is_free {that: world.taker.is_free, else: They are working or on time off then.}
    - &no_overtime {that: world.taker.overtime_hours == 0.0, else: "It would put them into overtime, which takes overtime.assign."}
    - &was_asked {that: world.answer.asked, else: They have not been asked. Propose shift.callout.ask first.}
    - &said_yes
      that: world.answer.said == "yes"
      wait: PT10M
      unless: world.answer.said == "no"
      else: They did not agree to take it.
    - &is_held_by_giver {that: world.shift.assignee == world.giver.email, else: It is no longer their shift.}
    - &is_not_worked
      that: now < timestamp(world.shift.start) && !world.punches.clocked_in
      else: The shift has begun, so the records need correcting.
      instead:
        action: shift.records.correct
        params: '{"shift": params.shift, "label": world.shift.label, "person": params.from}'

  changing: &changing
    connection: schedule
    gate: managers
    target: '"shift:" + string(params.shift)'
    visibility: person
    fresh_for: PT5M

  assigning: &assigning
    <<: *changing
    subject: params.to
    people: 'world.shift.assignee == null ? [params.to] : [params.to, world.shift.assignee]'
    reversibility: 0.3
    depends_on: [world.shift.assignee, world.shift.label, world.taker.overtime_hours]
    write: &give {method: PUT, path: "/shifts/{params.shift}/assignee", body: '{"email": params.to}'}
    read_back: {punches: "/shifts/{params.shift}/punches/{params.to}"}
    expect: &given [after.shift.assignee_name == before.taker.name, after.shift.assignee == before.taker.email]
    may_change: ["*.assignee", "*.assignee_name", "*.assignee_phone", "*.is_open", "*.hours_this_week"]
    window: P14D
    # Long enough to stop it, and short enough to fill a call-out.
    hold_when: timestamp(world.shift.start) - now < duration("4h")
    hold_for: PT2M
    outcome:
      at: timestamp(before.shift.start) + duration("15m")
      # If it has changed hands again, nothing is learned.
      that: 'world.shift.assignee == before.taker.email ? world.punches.clocked_in : dyn(null)'
    then:
      - &tell_taker
        action: notice.sms
        when: before.taker.phone != null
        params: '{"to": before.taker.phone, "text": "You are now on " + before.shift.label + "."}'
      - &tell_giver
        action: notice.sms
        when: before.shift.assignee_phone != null
        params: >-
          {"to": before.shift.assignee_phone, "text": "You are off " + before.shift.label + ". " + before.taker.name + " has it."}

  unassign: &unassign
    action: shift.unassign
    params: >-
      {"shift": params.shift, "from": params.to,
       "also_tell": before.shift.assignee == null ? params.to : before.shift.assignee}

actions:
  shift.callout.ask:
    title: Ask someone by text to cover a shift
    connection: sms
    gate: managers
    params: *offer
    target: '"sms:" + world.taker.phone'
    subject: params.to
    reversibility: 0.3
    visibility: person
    outreach: true
    quiet_waiver: timestamp(world.shift.start) - now < duration("12h")
    reads:
      shift: "schedule:/shifts/{params.shift}"
      taker: "schedule:/shifts/{params.shift}/cover/{params.to}"
    fresh_for: PT5M
    require:
      - *is_published
      - *is_not_over
      - *is_not_theirs
      - *has_role
      - *is_free
      - {that: world.taker.phone != null, else: They have no mobile number in the schedule.}
    write:
      method: POST
      path: /messages
      body: >-
        {"to": world.taker.phone, "text": "Can you cover " + world.shift.label + "? Reply YES "
        + string(100 + params.shift % 900) + " or NO. We will confirm by text."}
    lookup: {path: "/numbers/{world.taker.phone}/messages/{key}"}
    read_back: {message: "/messages/{result.id}", answer: *answer}
    expect: ['after.message.status in ["sent", "delivered"]']
    compensator:
      action: notice.sms
      params: '{"to": before.taker.phone, "text": "Please ignore my question about " + before.shift.label + "."}'
    window: PT10M
    outcome: {after: PT1H, that: 'world.answer.said == "none" ? dyn(null) : true'}

  shift.callout.fill:
    <<: *assigning
    title: Give a called-out shift to someone who said yes
    params: *offer
    reads:
      shift: "/shifts/{params.shift}"
      taker: "/shifts/{params.shift}/cover/{params.to}"
      answer: *answer
      # A read can't be left out, so where nobody could have texted, it looks at the taker's texts in vain.
      texts: "sms:/numbers/{world.shift.assignee_phone == null ? world.taker.phone : world.shift.assignee_phone}/replies"
    require: [*is_published, *is_not_over, *is_not_theirs, *has_role, *is_free, *no_overtime, *was_asked, *said_yes]
    evidence:
      - name: The call-out of whoever has the shift
        present: >-
          world.shift.is_open || world.shift.assignee_phone != null && world.texts.replies.exists(each,
          each.text.matches("(?i)\\b(sick|ill|unwell|fever|flu|call(ing)? (out|off)|can(.?t|not) (make|come|work))\\b")
          && timestamp(world.shift.start) - timestamp(each.at) <= duration("24h"))
    compensator: *unassign

  overtime.assign:
    <<: *assigning
    title: Give someone a shift that takes them into overtime
    params: *offer
    reads:
      shift: "/shifts/{params.shift}"
      taker: "/shifts/{params.shift}/cover/{params.to}"
      answer: *answer
    require: [*is_published, *is_not_over, *is_not_theirs, *has_role, *is_free, *was_asked, *said_yes]
    compensator: *unassign

  shift.swap:
    <<: *assigning
    title: Move a shift from one person to another
    description: With a shift in return, that one follows as a decision of its own. Each is approved and undone apart.
    params:
      type: object
      required: [shift, from, to]
      additionalProperties: false
      properties: {shift: *shift, from: *from, to: *to, in_return: {<<: *shift, title: Shift in return}}
    reads:
      shift: "/shifts/{params.shift}"
      giver: "/people/{params.from}"
      taker: "/shifts/{params.shift}/cover/{params.to}?without={has(params.in_return) ? params.in_return : params.shift}"
      other: "/shifts/{has(params.in_return) ? params.in_return : params.shift}"
    require:
      - *is_published
      - *is_held_by_giver
      - *is_not_over
      - *is_not_theirs
      - that: '!has(params.in_return) || world.other.assignee == world.taker.email && now < timestamp(world.other.start)'
        else: The shift in return is not theirs to give.
      - *has_role
      - *is_free
      - *no_overtime
    compensator: &swap_back {action: shift.swap_back, params: '{"shift": params.shift, "from": params.to, "to": params.from}'}
    then:
      - *tell_taker
      - *tell_giver
      - action: shift.swap.return
        when: has(params.in_return)
        params: '{"shift": params.in_return, "from": params.to, "to": params.from}'

  shift.swap.return:
    <<: *assigning
    title: Move the second shift of a swap
    params: &move
      type: object
      required: [shift, from, to]
      additionalProperties: false
      properties: {shift: *shift, from: *from, to: *to}
    reads:
      shift: "/shifts/{params.shift}"
      giver: "/people/{params.from}"
      taker: "/shifts/{params.shift}/cover/{params.to}"
    require: [*is_published, *is_held_by_giver, *is_not_over, *is_not_theirs, *has_role, *is_free, *no_overtime]
    compensator: *swap_back

  shift.swap_back:
    <<: *changing
    title: Give a shift back
    params: *move
    subject: params.to
    people: "[params.from, params.to]"
    reversibility: 1.0
    compensator: irreversible
    reads:
      shift: "/shifts/{params.shift}"
      giver: "/people/{params.from}"
      taker: "/shifts/{params.shift}/cover/{params.to}"
      punches: "/shifts/{params.shift}/punches/{params.from}"
    depends_on: [world.shift.label, world.taker.overtime_hours]
    require: [*is_held_by_giver, *is_not_worked, *has_role, *is_free]
    write: *give
    expect: *given
    then: [*tell_taker, *tell_giver]

  shift.unassign:
    <<: *changing
    title: Take someone off a shift, and leave it open
    params:
      type: object
      required: [shift, from, also_tell]
      additionalProperties: false
      properties: {shift: *shift, from: *from, also_tell: {<<: *email, title: Also tell}}
    subject: params.from
    people: "[params.from, params.also_tell]"
    reversibility: 1.0
    compensator: irreversible
    reads:
      shift: "/shifts/{params.shift}"
      giver: "/people/{params.from}"
      other: "/people/{params.also_tell}"
      punches: "/shifts/{params.shift}/punches/{params.from}"
    depends_on: [world.shift.label]
    require: [*is_held_by_giver, *is_not_worked]
    write: {method: PUT, path: "/shifts/{params.shift}/assignee", body: '{"email": null}'}
    expect: [after.shift.is_open == true]
    then:
      - action: notice.sms
        when: before.giver.phone != null
        params: '{"to": before.giver.phone, "text": "You are no longer on " + before.shift.label + ". Sorry for the change."}'
      - action: notice.sms
        when: before.other.phone != null && before.other.id != before.giver.id
        params: '{"to": before.other.phone, "text": before.giver.name + " is no longer on " + before.shift.label + ". It is open."}'

  shift.records.correct:
    title: Correct the records of a shift that was worked
    description: A change to the schedule should be undone, but the shift has begun. A person puts the hours right.
    gate: managers
    params:
      type: object
      required: [shift, label, person]
      additionalProperties: false
      properties: {shift: *shift, label: {type: string, title: When, maxLength: 500}, person: {<<: *email, title: Person}}
    target: '"shift:" + string(params.shift)'
    subject: params.person
    reversibility: 1.0
    visibility: person
    compensator: irreversible

rules:
  - id: R-SCH-002
    actions: [shift.callout.ask, shift.callout.fill]
    class: AUTONOMOUS
    reason: Filling a call-out with someone who agrees, and without overtime, is routine.
  - id: R-SCH-003
    actions: [overtime.assign]
    class: PROPOSE_CONFIRM
    always_ask: true
    urgent: true
    expiry: PT4H
    on_expiry: expire
    reason: A manager approves overtime.
  - id: worked-shifts
    actions: [shift.records.correct]
    class: HUMAN_ONLY
    reason: Only a person corrects the records of time that was worked.

agents:
  - name: shift-agent
    charter: [shift.callout.ask, shift.callout.fill, overtime.assign, hris.write.sick]
    purpose: To find cover for a shift after a call-out.
    triggers:
      - message: sms
        urgent: true
        when: >-
          trigger.text.matches("(?i)\\b(sick|ill|unwell|fever|flu|call(ing)? (out|off)|can(.?t|not) (make|come|work))\\b")
    reads:
      caller: "schedule:/phones/{trigger.sender}"
      shift:
        path: "schedule:/people/{world.caller.email}/next-shift"
        when: world.caller != null && world.caller.email != null
        about: world.caller.email
        fresh_for: PT5M
      pool: {path: "schedule:/shifts/{world.shift.id}/candidates", when: world.shift != null, fresh_for: PT5M}
      offer:
        path: 'sms:/numbers/{trigger.sender}/asked?opening=Can you cover&since={now - duration("2h")}'
        when: world.shift != null
      # "Can't make it" may turn down another shift. What is in doubt goes to the manager.
      is_plain:
        value: >-
          world.shift != null && !world.offer.asked
          && !trigger.text.matches("(?i)\\b((not|no longer|was) (sick|ill|unwell)|better|late|next|until|till)\\b")
    signals:
      coverage_gap:
        when: world.is_plain
        subject: '"shift:" + string(world.shift.id) + " of " + world.caller.email'
        about: world.caller.email
        evidence: {Call-out: trigger.text, Shift: world.shift.label}
      unclear_text:
        when: world.shift != null && !world.is_plain
        subject: '"shift:" + string(world.shift.id) + " of " + world.caller.email'
        about: world.caller.email
        again_after: PT1H
    playbook:
      - signal: coverage_gap
        candidates: "world.pool.people.slice(0, size(world.pool.people) < 20 ? size(world.pool.people) : 20)"
        none_left: '"Nobody has taken " + world.shift.label + " from " + world.caller.name + "."'
        steps:
          - &for_the_candidate
            action: shift.callout.ask
            params: '{"shift": world.shift.id, "to": candidate.email}'
            intent: '"Ask " + candidate.name + " to cover for " + world.caller.name + "."'
            confidence: 0.9
            wrong_if: The text was not a call-out, or was about another shift.
            urgency: {deadline: world.shift.start, reason: The shift starts then.}
          - <<: *for_the_candidate
            action: shift.callout.fill
            follows: true
            when: candidate.overtime_hours == 0.0
            intent: '"Give " + world.shift.label + " to " + candidate.name + ", once they say yes."'
          - <<: *for_the_candidate
            action: overtime.assign
            follows: true
            when: candidate.overtime_hours > 0.0
            intent: >-
              "Give " + world.shift.label + " to " + candidate.name + ", with " + string(candidate.overtime_hours) + " hours of overtime."
      - signal: coverage_gap
        when: trigger.text.matches("(?i)\\b(sick|ill|unwell|fever|flu)\\b")
        steps:
          - action: hris.write.sick
            params: '{"person": world.caller.email, "shift": world.shift.id}'
            intent: '"Record " + world.shift.day + " as sick time for " + world.caller.name + "."'
            case: '"sick time of " + world.caller.email'
            confidence: 0.9
            wrong_if: It is someone else who is sick.
      # With nobody to ask, the manager is told at once.
      - signal: unclear_text
        candidates: "[]"
        none_left: 'world.caller.name + " may be calling out of " + world.shift.label + ". Please check with them."'
        steps: [*for_the_candidate]
