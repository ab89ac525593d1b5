name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  tests:
    name: JDK ${{ matrix.java }}
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          # With the linters, the launcher and the tarball.
          - java: '17'
            checks: .ci/run
          # With the Trino connector, which needs JDK 24 or newer.
          - java: '25'
            checks: mvn -B --no-transfer-progress verify -Dtest.slow=none && .ci/trino --built
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: ${{ matrix.java }}
          cache: maven
      # The launcher would otherwise take the newest JDK on the runner.
      - run: echo "GRANARY_JAVA_HOME=$JAVA_HOME" >>"$GITHUB_ENV"
      - run: ${{ matrix.checks }}
      - if: failure()
        uses: actions/upload-artifact@v7
        with:
          name: reports-jdk-${{ matrix.java }}
          path: '**/target/surefire-reports'

  kubernetes:
    name: Kubernetes, on kind
    # The pods ask for 10 GiB in all. This runner has 16 for a public repository, but too little for a private one.
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: '17'
          cache: maven
      - uses: azure/setup-helm@v5
        with:
          version: v4.2.0
      - uses: helm/kind-action@v1.14.0
        with:
          version: v0.31.0
          cluster_name: kind
          wait: 5m
      - run: .ci/kind
      - if: failure()
        run: kind export logs kind-logs
      - if: failure()
        uses: actions/upload-artifact@v7
        with:
          name: reports-kubernetes
          path: |
            e2e/target/surefire-reports
            kind-logs
