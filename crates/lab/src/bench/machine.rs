//! What timings depend on, beside the code.

use bloomlab_harness::Engine;
use bloomlab_results::Machine;
use sysinfo::{CpuRefreshKind, System};

/// Describes the machine, and watches how busy it is from then on.
pub(super) struct Watch {
    system: Option<System>,
    pub machine: Machine,
}

impl Watch {
    pub(super) fn start(engine: &Engine) -> Self {
        let system = System::new().ok().map(|mut system| {
            system.refresh_cpu_list(CpuRefreshKind::nothing().with_usage());
            system
        });
        let machine = Machine {
            cpu: system
                .as_ref()
                .and_then(|system| system.cpus().first())
                .map_or("unknown", |cpu| cpu.brand().trim())
                .into(),
            cores: std::thread::available_parallelism().map_or(1, usize::from),
            simd: engine.simd.name().into(),
            pages: huge_page_mode().unwrap_or("unknown".into()),
            caches: (0..8).filter_map(data_cache_bytes).collect(),
            noise: None,
        };
        Self { system, machine }
    }

    /// The mean number of cores at work since the watch started, ours included.
    pub(super) fn busy_cores(&mut self) -> f64 {
        self.system.as_mut().map_or(0.0, |system| {
            system.refresh_cpu_usage();
            f64::from(system.global_cpu_usage()) / 100.0 * system.cpus().len() as f64
        })
    }
}

/// Linux brackets the mode in force: `always [madvise] never`.
fn huge_page_mode() -> Option<String> {
    let modes = std::fs::read_to_string("/sys/kernel/mm/transparent_hugepage/enabled").ok()?;
    Some(modes.split(['[', ']']).nth(1)?.into())
}

fn data_cache_bytes(index: usize) -> Option<u64> {
    let read = |name| {
        std::fs::read_to_string(format!("/sys/devices/system/cpu/cpu0/cache/index{index}/{name}"))
            .ok()
    };
    let kibibytes: u64 = read("size")?.trim().strip_suffix('K')?.parse().ok()?;
    (read("type")?.trim() != "Instruction").then_some(kibibytes << 10)
}
