# Regenerate the default reports; pass names, files or --quick
sweep *arguments:
    cargo run --release -- sweep {{ arguments }}

# Regenerate the reports that take minutes and gigabytes
sweep-large *arguments:
    cargo run --release -- sweep --large {{ arguments }}

# Run every test
test:
    cargo test --workspace

# Regenerate the speed report, and the hash costs that other reports quote; keep the machine otherwise idle
bench:
    cargo run --release -- bench --suite --out reports/speed
    grep -E '^backend,|,hash,batch,' reports/speed/results.csv > experiments/hash-costs.csv

# Time bloomlab beside fastbloom, sbbf-rs and Boost.Bloom; parts are filters, sweeps and threads
peers *parts:
    bash crates/peers/run.sh {{ parts }}

# Check sharding on a private one-node Slurm; needs root, slurmctld, slurmd, slurm-client and munge
slurm:
    bash experiments/slurm/one-node.sh
