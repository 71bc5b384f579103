# Copy this to .gitlab-ci.yml. Set the variable TEST_IMAGE to an image that has git, curl, your JDK,
# your build tool and foretest.
default:
  image: $TEST_IMAGE

variables:
  GIT_DEPTH: "1"
  # A reused clone would bring records of its own, and the shards would disagree.
  GIT_STRATEGY: clone

stages: [restore, test, merge]

# The shards must start from the same records, so one job restores them for all.
restore:
  stage: restore
  variables:
    GIT_STRATEGY: empty
  # From the default branch's artifacts, since a cache that every branch reads, every branch can write.
  script:
    - mkdir -p records
    - >-
      curl --fail --silent --location --header "JOB-TOKEN: $CI_JOB_TOKEN" --output records/all.foretest
      "$CI_API_V4_URL/projects/$CI_PROJECT_ID/jobs/artifacts/$CI_DEFAULT_BRANCH/raw/records/all.foretest?job=merge"
      || rm -f records/all.foretest
  artifacts:
    paths: [records/]
    expire_in: 1 day

test:
  stage: test
  parallel: 4
  script:
    - export SHARD="$CI_NODE_INDEX" SHARDS="$CI_NODE_TOTAL"
    - if [ -f records/all.foretest ]; then foretest store import records/all.foretest; fi
    - foretest run --shard "$SHARD/$SHARDS" --junit "reports/shard-$SHARD.xml"
  after_script:
    - export SHARD="$CI_NODE_INDEX"
    - mkdir -p records && foretest store export "records/shard-$SHARD.foretest"
  artifacts:
    when: always
    paths: [records/shard-*.foretest]
    reports:
      junit: reports/shard-*.xml
    expire_in: 1 day

# Its run finds a test that pollutes one in another shard. Only the default branch's records are ever
# restored, since whoever writes them decides which tests are left out.
merge:
  stage: merge
  when: always
  script:
    - foretest store import records/shard-*.foretest
    - foretest run
  after_script:
    - foretest store export records/all.foretest
  artifacts:
    when: always
    paths: [records/all.foretest]
