version: "2"

run:
  allow-parallel-runners: true
  relative-path-mode: gomod

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - durationcheck
    - errorlint
    - nilerr
    - rowserrcheck
    - sqlclosecheck
    - unconvert
  exclusions:
    presets:
      - std-error-handling
  settings:
    rowserrcheck:
      packages: [github.com/jmoiron/sqlx]
    # Imports point inward. Tests may cross these lines.
    depguard:
      rules:
        domain:
          list-mode: strict
          files: ["${base-path}/domain/**", "!$test"]
          allow: [$gostd, shopstream/domain]
        eventstore:
          files: ["${base-path}/eventstore/**", "!$test"]
          deny:
            - { pkg: shopstream/commands, desc: the log knows nothing of its writers }
            - { pkg: shopstream/projections, desc: the log knows nothing of its readers }
            - { pkg: shopstream/readapi, desc: the log knows nothing of its readers }
        commands:
          files: ["${base-path}/commands/**", "!$test"]
          deny:
            - { pkg: shopstream/projections, desc: a decision must not rest on a read model that may lag }
            - { pkg: shopstream/readapi, desc: a decision must not rest on a read model that may lag }
        projections:
          files: ["${base-path}/projections/**", "!$test"]
          deny:
            - { pkg: shopstream/commands, desc: a replay must not send commands }
            - { pkg: shopstream/readapi, desc: read models know nothing of how they are served }
        readapi:
          files: ["${base-path}/readapi/**", "!$test"]
          deny:
            - { pkg: shopstream/commands, desc: a read never appends events }
            - { pkg: shopstream/eventstore, desc: a read is served from read models }
        wiring:
          files:
            - "${base-path}/eventstore/**"
            - "${base-path}/commands/**"
            - "${base-path}/projections/**"
            - "${base-path}/readapi/**"
            - "!$test"
          deny:
            - { pkg: shopstream/internal/app$, desc: the parts do not import what wires them together }
            - { pkg: shopstream/internal/app/, desc: the parts do not import what wires them together }
            - { pkg: shopstream/cmd, desc: the parts do not import what wires them together }

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
