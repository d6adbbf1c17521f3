//! Decides how each store is made.

use hotstub_ir::{Address, ElementAccess, Node, Rejection, Rule};

use super::access::{MAX_STRIDE_BYTES, Site};
use super::reach::{Across, Reader};
use super::{Obstacle, Planned, Planner};
use crate::needs::Needs;
use crate::steps::Step;
use crate::{Store, Stream};

const MAX_INTERLEAVED: usize = 8;

pub struct StreamStore {
    stream: Stream,
    address: Address,
    value: Node,
    when: Option<Node>,
}

impl Planner<'_> {
    pub(super) fn store(&mut self, site: &Site, value: Node) -> Planned {
        let ElementAccess { address, when, .. } = site.access;
        if site.is_serial {
            let to = self.scalar_stream(site)?;
            self.commits.push(self.graph.by(Rule::SerialStore, Step::Write { to, value, when }));
            return Ok(());
        }
        let (array, size, scale) =
            (self.graph.memory_name(address), i64::from(address.elem.size()), i64::from(address.scale));
        let longest = if self.is_heavy() || site.reach.affine.is_none() { size } else { MAX_STRIDE_BYTES };
        let stride =
            site.reach.affine.as_ref().map(|it| it.stride).or(site.stride.and_then(|it| self.graph.as_constant(it)));
        let why = match stride.filter(|_| !self.needs(address.region.base).has(Needs::LANE)) {
            Some(0) => Rejection::StoreInPlace { array },
            Some(stride) if (size..=longest).contains(&(stride * scale).abs()) => {
                let limit = self.index_limit(address);
                let index = self.index_of(site, limit, Reader::Lanes(stride.abs()))?;
                let index =
                    index.filter(|it| matches!(it.across, Across::Stride(_))).ok_or_else(|| self.gapped(address))?;
                let start = self.region_start(address)?;
                let stream = self.stream(start, address, index, self.frame.start);
                match site.moves_when {
                    Some(moves) => {
                        self.stores.push(Store::Compress { stream, value, when: moves, overwrites: when != moves })
                    }
                    None => {
                        let when = Some(when).filter(|&when| self.graph.as_constant(when) != Some(1));
                        self.stream_stores.push(StreamStore { stream, address, value, when });
                    }
                }
                self.has_cursor |= site.moves_when.is_some();
                return Ok(());
            }
            Some(_) => Rejection::GappedStore { array },
            None => Rejection::ScatteredStore { array },
        };
        Err(Obstacle::SerialStore(address, why))
    }

    fn gapped(&self, address: Address) -> Obstacle {
        Obstacle::SerialStore(address, Rejection::GappedStore { array: self.graph.memory_name(address) })
    }

    /// Joins stores that together fill a stride, so that whole vectors write no byte that Java would not.
    pub(super) fn group_stores(&mut self) -> Planned {
        let mut stores = std::mem::take(&mut self.stream_stores);
        stores.sort_by_key(|it| (it.stream.base, it.stream.stride, it.stream.displacement));
        let mut rest = &stores[..];
        while let Some(&StreamStore { stream, address, when, .. }) = rest.first() {
            let size = stream.elem.size();
            let count = (stream.stride.unsigned_abs() / size) as usize;
            let (group, others) = rest.split_at_checked(count).ok_or_else(|| self.gapped(address))?;
            let is_member = |(position, member): (usize, &StreamStore)| {
                member.stream
                    == Stream { displacement: stream.displacement + (position as u32 * size) as i32, ..stream }
                    && (count == 1 || member.when.is_none())
            };
            let fills_stride = count as u32 * size == stream.stride.unsigned_abs() && count <= MAX_INTERLEAVED;
            if !fills_stride || !group.iter().enumerate().all(is_member) {
                return Err(self.gapped(address));
            }
            self.stores.push(Store::Stream { stream, values: group.iter().map(|member| member.value).collect(), when });
            rest = others;
        }
        Ok(())
    }
}
