# It needs the variables REGISTRY and IMAGE (its name there), and the secrets REGISTRY_USER and REGISTRY_TOKEN.
name: Images

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      matrix:
        target: [cpu, cuda]
    env:
      TARGET: ${{ matrix.target }}
      REGISTRY: ${{ vars.REGISTRY }}
      IMAGE: ${{ vars.REGISTRY }}/${{ vars.IMAGE }}
    steps:
      - uses: actions/checkout@v4
      - name: Build
        run: docker build --target "$TARGET" --tag image .
      - name: Try it
        run: |
          test "$(docker run --rm image --version)" = "tercetd ${GITHUB_REF_NAME#v}"
          echo 'x = 1' | docker run --rm -i --entrypoint tercet image parse --local -
      - name: Publish
        env:
          REGISTRY_USER: ${{ secrets.REGISTRY_USER }}
          REGISTRY_TOKEN: ${{ secrets.REGISTRY_TOKEN }}
        run: |
          docker login "$REGISTRY" --username "$REGISTRY_USER" --password-stdin <<<"$REGISTRY_TOKEN"
          docker tag image "$IMAGE:${GITHUB_REF_NAME#v}-$TARGET"
          docker push "$IMAGE:${GITHUB_REF_NAME#v}-$TARGET"
