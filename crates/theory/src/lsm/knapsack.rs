//! The multiple-choice knapsack: one item from each menu, for the least cost within a size.

use std::ops::Add;

/// Partial choices that are carried from one menu to the next. It bounds the time, whatever the menus.
const BEAM: usize = 128;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Item {
    pub size: f64,
    pub cost: f64,
}

impl Add for Item {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { size: self.size + other.size, cost: self.cost + other.cost }
    }
}

/// Items under their names.
type Menu = Vec<(u32, Item)>;

/// A choice from each of the menus so far.
#[derive(Clone, Copy, Default)]
struct Partial {
    sum: Item,
    /// No way to complete it costs less.
    bound: f64,
    /// The place of the choice that it extends, and the item that it adds.
    parent: usize,
    name: u32,
}

/// The name of an item from each menu, unless nothing fits.
///
/// Menus with the widest range come first. The narrow ones that remain can then fill nearly any
/// room, which makes their [`Relaxation`] a close guide to the partial choices worth keeping.
pub(super) fn cheapest(menus: Vec<Menu>, limit: f64) -> Option<Vec<u32>> {
    let menus: Vec<Menu> = menus.into_iter().map(|menu| undominated(menu, |it| it.1)).collect();
    let range = |&place: &usize| match menus[place][..] {
        [(_, first), .., (_, last)] => (last.size - first.size) * (first.cost - last.cost),
        _ => 0.0,
    };
    let mut order: Vec<usize> = (0..menus.len()).collect();
    order.sort_by(|a, b| range(b).total_cmp(&range(a)));
    let hulls: Vec<Vec<Item>> = order.iter().map(|&place| hull(&menus[place])).collect();

    let mut stages = vec![vec![Partial::default()]];
    for (stage, &place) in order.iter().enumerate() {
        let (rest, mut next) = (Relaxation::of(&hulls[stage + 1..])?, Vec::new());
        for (parent, partial) in stages[stage].iter().enumerate() {
            next.extend(menus[place].iter().map_while(|&(name, item)| {
                let sum = partial.sum + item;
                Some(Partial { sum, bound: sum.cost + rest.cost(limit - sum.size)?, parent, name })
            }));
        }
        let mut next = undominated(next, |partial| partial.sum);
        next.sort_by(|a, b| a.bound.total_cmp(&b.bound));
        next.truncate(BEAM);
        stages.push(next);
    }
    let (mut names, mut at) = (vec![0; menus.len()], 0);
    for (stage, &place) in stages[1..].iter().zip(&order).rev() {
        let partial = stage.get(at)?;
        (names[place], at) = (partial.name, partial.parent);
    }
    Some(names)
}

/// The items at which all menus gain alike from more room, whatever is then left of it.
pub(super) fn balanced(menus: &[Menu], limit: f64) -> Option<Vec<u32>> {
    let menus: Vec<Menu> = menus.iter().map(|menu| undominated(menu.clone(), |it| it.1)).collect();
    let relaxed = Relaxation::of(&menus.iter().map(hull).collect::<Vec<_>>())?.0;
    let beyond = relaxed.partition_point(|corner| corner.size <= limit);
    let within = relaxed[beyond.checked_sub(1)?];
    let price = relaxed.get(beyond).map_or(0.0, |&next| gain(within, next));
    let total = |(_, item): &&(u32, Item)| item.cost + price * item.size;
    menus
        .iter()
        .map(|menu| Some(menu.iter().min_by(|a, b| total(a).total_cmp(&total(b)))?.0))
        .collect()
}

/// Those that cost less than every smaller one, smallest first. Of equals, the first stays.
fn undominated<T>(mut all: Vec<T>, item: impl Fn(&T) -> Item) -> Vec<T> {
    all.sort_by(|a, b| {
        item(a).size.total_cmp(&item(b).size).then(item(a).cost.total_cmp(&item(b).cost))
    });
    all.dedup_by(|larger, kept| item(larger).cost >= item(kept).cost);
    all
}

/// The cost saved for each unit of size, between two items.
fn gain(from: Item, to: Item) -> f64 {
    (from.cost - to.cost) / (to.size - from.size)
}

/// The lower convex hull of an undominated menu.
fn hull(menu: &Menu) -> Vec<Item> {
    let mut hull: Vec<Item> = Vec::new();
    for &(_, item) in menu {
        while matches!(hull[..], [.., a, b] if gain(a, b) <= gain(b, item)) {
            hull.pop();
        }
        hull.push(item);
    }
    hull
}

/// The least cost of some menus at each size, if items could be blended: the corners of that line.
struct Relaxation(Vec<Item>);

impl Relaxation {
    fn of(hulls: &[Vec<Item>]) -> Option<Self> {
        let mut steps: Vec<&[Item]> = hulls.iter().flat_map(|hull| hull.windows(2)).collect();
        steps.sort_by(|a, b| gain(b[0], b[1]).total_cmp(&gain(a[0], a[1])));
        let least = hulls.iter().try_fold(Item::default(), |sum, hull| {
            Some(sum + Item { size: hull.first()?.size, cost: hull.last()?.cost })
        })?;
        // Each is summed from its small end, since a difference would lose rates such as 1e-20.
        let mut corners = vec![least; steps.len() + 1];
        for (at, step) in steps.iter().enumerate() {
            corners[at + 1].size = corners[at].size + (step[1].size - step[0].size);
        }
        for (at, step) in steps.iter().enumerate().rev() {
            corners[at].cost = corners[at + 1].cost + (step[0].cost - step[1].cost);
        }
        Some(Self(corners))
    }

    fn cost(&self, room: f64) -> Option<f64> {
        let beyond = self.0.partition_point(|corner| corner.size <= room);
        let within = self.0[beyond.checked_sub(1)?];
        let blend = |&next: &Item| next.cost + gain(within, next) * (next.size - room);
        Some(self.0.get(beyond).map_or(within.cost, blend))
    }
}
