# A GitHub Actions job, for a repository that holds gate.yaml and names dynaeval in requirements.txt.
name: model gate
on: pull_request
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.12"}
      - run: pip install -r requirements.txt
      - run: dynaeval run gate.yaml --out runs/gate
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      - run: dynaeval report runs/gate --require "new >= old"
      - uses: actions/upload-artifact@v4
        if: always()
        with: {name: gate, path: runs/gate}
