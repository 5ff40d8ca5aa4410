# Regenerate the default reports; pass names, files or --quick
sweep *arguments:
    cargo run --release -- sweep {{ arguments }}

# Regenerate the reports that take minutes and gigabytes
sweep-large *arguments:
    cargo run --release -- sweep --large {{ arguments }}

# Run every test
test:
    cargo test --workspace

# Run the filter and key tests on AArch64 under emulation; needs root on Debian, and micromamba
test-arm *arguments:
    bash .ci/test-arm {{ arguments }}

# Lint and type-check the pages' script, and test the pages in a browser; needs npm, chromium and pdftotext
test-pages: && lint-adapter
    cargo test --workspace --no-run --test cli
    cd crates/report && npm ci --no-audit --no-fund && npm run lint && npm test

# Build the wheel, install it in a new environment, lint and type-check all Python, and test the package
test-python environment="target/python":
    bash .ci/test-python {{ quote(environment) }}

# Lint and type-check the Node adapter, with the tools that test-pages installs
lint-adapter:
    cd crates/cli/adapters && ../../report/node_modules/.bin/eslint --max-warnings 0 --config ../../report/eslint.config.js filter.mjs
    cd crates/report && npx tsc --project tsconfig.adapter.json

# Regenerate the speed report, and the hash costs that other reports quote; keep the machine otherwise idle
bench:
    cargo run --release -- bench --suite --out reports/speed
    grep -E '^backend,|,hash,batch,' reports/speed/results.csv > experiments/hash-costs.csv

# Time bloomlab beside other libraries, into reports/peers; parts are sweeps, hashes, filters, families and threads
peers *parts:
    bash crates/peers/run.sh {{ parts }}

# Check sharding on a private one-node Slurm; needs root, slurmctld, slurmd, slurm-client and munge
slurm:
    bash experiments/slurm/one-node.sh
