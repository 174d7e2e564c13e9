//! Results as one Markdown table: a row for each contestant and a column for each workload.

use std::fmt;

use super::timer::{Spread, Timing};

pub struct Cell {
    pub contestant: String,
    pub adapter: String,
    pub unit: String,
    pub workload: String,
    pub spread: Spread,
}

impl Cell {
    fn row(&self) -> [&str; 3] {
        [&self.contestant, &self.adapter, &self.unit]
    }
}

/// Rows and columns appear in the order of their first cell.
#[derive(Default)]
pub struct Table {
    pub cells: Vec<Cell>,
}

impl Table {
    pub fn add(&mut self, contestant: &str, adapter: &str, workload: &str, timing: &Timing) {
        for (unit, spread) in
            [("ms a frame", Some(timing.frame)), ("ns to record a sprite", timing.recording)]
        {
            let [contestant, adapter, unit, workload] =
                [contestant, adapter, unit, workload].map(String::from);
            self.cells.extend(spread.map(|spread| Cell {
                contestant,
                adapter,
                unit,
                workload,
                spread,
            }));
        }
    }

    fn distinct<'a, T: PartialEq>(&'a self, key: impl Fn(&'a Cell) -> T) -> Vec<T> {
        let mut keys = Vec::new();
        for key in self.cells.iter().map(key) {
            if !keys.contains(&key) {
                keys.push(key);
            }
        }
        keys
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let workloads = self.distinct(|cell| cell.workload.as_str());
        writeln!(
            out,
            "| Contestant | Adapter | Median (99th percentile) | {} |",
            workloads.join(" | ")
        )?;
        writeln!(out, "|---|---|---|{}", "--:|".repeat(workloads.len()))?;
        for row in self.distinct(Cell::row) {
            write!(out, "| {} |", row.join(" | "))?;
            for &workload in &workloads {
                match self.cells.iter().find(|cell| cell.row() == row && cell.workload == workload)
                {
                    Some(Cell { spread, .. }) => {
                        write!(out, " {} ({}) |", short(spread.median), short(spread.p99))?
                    }
                    None => write!(out, " |")?,
                }
            }
            writeln!(out)?;
        }
        Ok(())
    }
}

/// Three significant figures, or the whole number if that is longer.
fn short(value: f64) -> String {
    let decimals = [100.0, 10.0, 1.0].iter().filter(|&&bound| value < bound).count();
    format!("{value:.decimals$}")
}
