# Fernhill Kitchens, on top of the management pack. Its people are all made up.
tenant:
  name: Fernhill Kitchens
  timezone: America/New_York
  currency: USD
  money_ref: 5000000
  quorum_limit: 1000000

people:
  - {email: imani@fernhill.test, name: Imani Brooks, roles: [owner]}
  - {email: priya@fernhill.test, name: Priya Castellan, roles: [admin], manager: imani@fernhill.test}
  - {email: rosa@fernhill.test, name: Rosa Delgado, roles: [reviewer], groups: [managers], manager: imani@fernhill.test}
  - {email: felix@fernhill.test, name: Felix Hartmann, roles: [reviewer], groups: [finance], manager: imani@fernhill.test}
  - {email: dana@fernhill.test, name: Dana Lee, team: Kitchen, manager: rosa@fernhill.test}
  - {email: marco@fernhill.test, name: Marco Bianchi, team: Kitchen, manager: rosa@fernhill.test}
  - {email: luis@fernhill.test, name: Luis Ortega, team: Kitchen, manager: rosa@fernhill.test}
  - {email: tom@fernhill.test, name: Tom Eriksen, team: App, manager: rosa@fernhill.test}
  - {email: wen@fernhill.test, name: Wen Zhao, team: App, manager: rosa@fernhill.test}

connections:
  records: {kind: records}

gates:
  managers: {expiry: P7D}

rules:
  - id: swaps-with-notice
    actions: [shift.swap]
    when: timestamp(world.shift.start) - now >= duration("48h")
    class: AUTONOMOUS
    reason: Shift swaps run alone with 48 hours' notice.

standing:
  - {id: shift-texts, actions: [notice.sms], count: 50, per: P1D, until: 2099-12-31, signed_by: [imani@fernhill.test]}
  - {id: sick-time, actions: [hris.write.sick], count: 10, per: P1D, until: 2099-12-31, signed_by: [imani@fernhill.test]}

agents:
  - {name: shift-agent, manager: rosa@fernhill.test}
  - {name: build-agent, manager: rosa@fernhill.test}
  - {name: ledger-agent, manager: felix@fernhill.test, triggers: [{cadence: "0 9 * * mon,thu"}]}

  # The company's own three.
  - name: swap-agent
    charter: [shift.swap]
    manager: rosa@fernhill.test
    purpose: To move a shift that a colleague has agreed to take.
    triggers:
      - {message: sms, when: 'trigger.text.matches("^Swap [0-9]+ to ")'}
    reads:
      giver: "schedule:/phones/{trigger.sender}"
      shift: 'schedule:/shifts/{trigger.text.split(" ")[1]}'
      taker: {value: 'people.filter(each, trigger.text.contains(each.name.split(" ")[0]))[0]'}
      noted: {path: "records:/people/{world.taker.email}/facts", about: world.taker.email}
    signals:
      swap_request:
        subject: '"shift:" + string(world.shift.id)'
        about: world.taker.email
        evidence: {The request: trigger.text, Noted about who takes it: "world.noted.facts.map(each, each.text)"}
    playbook:
      - signal: swap_request
        steps:
          - action: shift.swap
            params: '{"shift": world.shift.id, "from": world.giver.email, "to": world.taker.email}'
            intent: '"Move " + world.shift.label + " from " + world.giver.name + " to " + world.taker.name + "."'
            confidence: 0.95
            wrong_if: The shift needs something that the schedule does not show.

  - name: notes-agent
    charter: [memory.annotate]
    manager: rosa@fernhill.test
    purpose: 'To note what a manager tells it, as in "Dana: Prefers morning shifts."'
    triggers:
      - {request: managers, when: 'trigger.text.contains(": ")'}
    reads:
      named: {value: 'people.filter(each, trigger.text.startsWith(each.name.split(" ")[0] + ": "))'}
    signals:
      note: {each: world.named, subject: '"note:" + run.id', about: item.email}
    playbook:
      - signal: note
        steps:
          - action: memory.annotate
            params: >-
              {"person": item.email, "text": trigger.text.split(": ", 2)[1],
               "source": "Told by " + people.filter(each, each.email == trigger.sender)[0].name}
            intent: '"Note a fact about " + item.name + "."'
            confidence: 0.9
            wrong_if: The manager misremembers.

  - name: meeting-agent
    charter: [meeting.book]
    manager: rosa@fernhill.test
    purpose: To book the kitchen's weekly meeting.
    triggers:
      - {cadence: "0 9 * * mon"}
    signals:
      new_week: {subject: '"week:" + trigger.at'}
    playbook:
      - signal: new_week
        steps:
          - action: meeting.book
            params: >-
              cel.bind(start, timestamp(int(timestamp(trigger.at))) + duration("78h"),
              {"title": "Next week's menu", "start": string(start), "end": string(start + duration("30m")),
               "attendees": people.filter(each, each.team == "Kitchen").map(each, each.email)})
            intent: '"Book the kitchen’s meeting about next week’s menu."'
