# Pull requests that wait for a review, and the agent that chases them.

actions:
  chase.review:
    title: Chase a review
    description: Asks someone whose review a pull request waits for. It is withdrawn if a review comes first.
    connection: chat
    gate: managers
    params:
      type: object
      required: [repo, number, reviewer, text]
      additionalProperties: false
      properties:
        repo: {type: string, title: Repository, maxLength: 140}
        number: {type: integer, title: Pull request, minimum: 1}
        reviewer: {type: string, title: Reviewer's GitHub login, maxLength: 100}
        text: {type: string, title: Message, minLength: 1, maxLength: 2500}
    target: '"pull:" + world.pull.repo + "#" + string(params.number)'
    subject: world.reviewer.email
    reversibility: 0.3
    visibility: person
    outreach: true
    reads:
      pull: "code:/repos/{params.repo}/pulls/{params.number}"
      reviewer: "code:/people/{params.reviewer}"
      person: "/people/{world.reviewer.email}"
    fresh_for: PT5M
    depends_on: [world.person.id]
    require:
      - {that: 'world.pull.state == "open" && !world.pull.draft', else: The pull request is no longer open for review.}
      - that: world.pull.waiting_on.exists(each, each.login == world.reviewer.login)
        else: The pull request has been reviewed, or does not wait for them.
      - {that: world.person.active, else: Their Slack account is deactivated.}
      - {that: '!world.person.guest', else: "They are a guest in Slack, and this is for colleagues."}
    write: {method: POST, path: "/channels/{world.person.id}/messages", body: '{"text": params.text}'}
    lookup: {path: "/channels/{world.person.id}/sent/{key}?since={now}"}
    read_back: {message: "/channels/{result.channel}/messages/{result.ts}"}
    expect: [after.message.key == key]
    compensator:
      action: message.retract
      params: '{"to": before.reviewer.email, "channel": result.channel, "ts": result.ts, "decision": key}'
    window: PT1H
    # By the reviews' own times, since the check may run late. Slack's `ts` is when the chase arrived.
    outcome:
      after: P1D
      that: >-
        world.pull.reviews.map(review, int(timestamp(review.at)) - int(double(result.ts)))
          .exists(seconds, 0 <= seconds && seconds <= 86400)

  data.read.pulls:
    title: List the pull requests that wait for a review
    purpose: Finding work that has stalled
    connection: code
    params: {type: object, additionalProperties: false}
    reads: {waiting: "/pulls?waiting=true"}

agents:
  - name: build-agent
    charter: [chase.review]
    purpose: Finding pull requests that wait for a review
    triggers:
      - {cadence: "0 9 * * mon-fri"}
    reads:
      waiting: "code:/pulls?waiting=true"
      stalled:
        value: >-
          world.waiting.pulls.map(pull, {"pull": pull, "late":
            pull.waiting_on.filter(each, each.email != null && now - timestamp(each.since) > duration("24h"))
          }).filter(each, size(each.late) > 0)
      unlinked:
        value: >-
          world.waiting.pulls.map(pull, pull.waiting_on).flatten()
            .filter(each, each.email == null && now - timestamp(each.since) > duration("24h"))
      blockers: "work:/blockers"
      stalls:
        value: >-
          world.stalled.map(each, {"pull": each.pull, "reviewer": each.late[0], "blocks":
            world.?blockers.?issues.orValue([])
              .filter(issue, each.pull.url in issue.pull_requests).map(issue, issue.blocks).flatten().distinct()
          })
    signals:
      stall:
        each: world.stalls
        subject: '"pull:" + item.pull.repo + "#" + string(item.pull.number)'
        about: item.reviewer.email
        since: item.reviewer.since
        evidence: {Pull request: item.pull, Blocks: item.blocks}
        again_after: PT60H # so the third morning after
      unlinked_reviewer:
        each: world.unlinked
        subject: '"login:" + item.login'
        again_after: P30D
    playbook:
      - signal: stall
        steps:
          - &chase
            action: chase.review
            params: >-
              {"repo": item.pull.repo, "number": item.pull.number, "reviewer": item.reviewer.login, "text":
                "Could you review " + item.pull.repo + "#" + string(item.pull.number) + " (“" + item.pull.title
                + "”) today, or say who should? It has waited "
                + string((now - timestamp(item.reviewer.since)).getHours()) + " hours"
                + (size(item.blocks) > 0 ? " and blocks " + item.blocks.join(", ") : "") + "."}
            intent: >-
              "Ask for a review of #" + string(item.pull.number) + ", because it "
              + (size(item.blocks) > 0 ? "blocks " + item.blocks.join(", ") : "has waited over a day") + "."
            confidence: 0.9
            wrong_if: They are away, or have agreed elsewhere that someone else reviews it.
      # With nobody to ask, the manager is told at once.
      - signal: unlinked_reviewer
        candidates: "[]"
        none_left: >-
          "A pull request has waited over a day for " + item.login + ", who can't be chased until an admin lists their"
          + " email under People in the GitHub connection."
        steps: [*chase]
