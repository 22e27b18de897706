//! The caps on one instance's memories and tables.

use agent_packages::Limits;
use wasmtime::ResourceLimiter;

const MAX_TABLE_ELEMENTS: usize = 1_000_000;
const MAX_INSTANCES: usize = 100;
const MAX_MEMORIES: usize = 10;

/// Caps the sum over all of a component's memories, and likewise its tables.
pub(crate) struct Allowance {
    limits: Limits,
    memory: usize,
    table_elements: usize,
}

impl Allowance {
    pub(crate) fn new(limits: Limits) -> Self {
        Self {
            limits,
            memory: 0,
            table_elements: 0,
        }
    }
}

/// Growth past a cap traps, since a guest that is merely told no dies without saying why.
impl ResourceLimiter for Allowance {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        let megabytes = self.limits.memory_mb.get();
        self.memory = self.memory.saturating_add(desired.saturating_sub(current));
        wasmtime::ensure!(
            self.memory as u64 <= u64::from(megabytes) << 20,
            "it went over its memory limit of {megabytes} MB (`limits.memoryMb`)"
        );
        Ok(true)
    }

    fn table_growing(
        &mut self,
        current: usize,
        desired: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.table_elements = self
            .table_elements
            .saturating_add(desired.saturating_sub(current));
        wasmtime::ensure!(
            self.table_elements <= MAX_TABLE_ELEMENTS,
            "its tables went over {MAX_TABLE_ELEMENTS} elements"
        );
        Ok(true)
    }

    fn instances(&self) -> usize {
        MAX_INSTANCES
    }

    fn tables(&self) -> usize {
        MAX_INSTANCES
    }

    fn memories(&self) -> usize {
        MAX_MEMORIES
    }
}
