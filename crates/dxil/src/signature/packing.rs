//! Gives signature elements their registers. Stages link only if both pack alike, so the result is DXC's.

use std::cmp::Reverse;
use std::ops::Range;

use super::{Element, Location, Point, Role};
use crate::Packing;

pub const ROWS: u32 = 32;
const CLIP_ROWS: u32 = 2;

/// Leaves an element that does not fit without a location.
pub fn pack(elements: &mut [Element], packing: Packing) {
    for stream in 0..4 {
        let wants_register = |element: &&mut Element| element.stream == stream && element.role.has_register();
        let mut elements: Vec<&mut Element> = elements.iter_mut().filter(wants_register).collect();
        match (elements.first().map(|element| element.point), packing) {
            (None, _) => {}
            (Some(Point::VertexIn), _) => {
                let mut row = 0;
                for element in elements {
                    element.location = (row + element.rows() <= ROWS).then_some(Location { row, column: 0 });
                    row += element.rows();
                }
            }
            (Some(Point::PixelOut), _) => {
                elements.iter_mut().for_each(|it| it.location = Some(Location { row: it.indices[0], column: 0 }));
            }
            (_, Packing::PrefixStable) => pack_in_order(&mut elements),
            (_, Packing::Optimized) => pack_tightly(&mut elements),
        }
    }
}

/// What packing needs to know of an element.
#[derive(Clone, Copy)]
struct Piece {
    role: Role,
    rows: u32,
    columns: u32,
    /// The interpolation mode and whether the data has 16 bits: a register has only one of each.
    format: (u8, bool),
}

impl Piece {
    fn of(element: &Element) -> Piece {
        let format = (element.interpolation as u8, element.is_narrow);
        Piece { role: element.role, rows: element.rows(), columns: element.columns, format }
    }

    /// Ranks never fall from left to right.
    fn rank(self) -> u8 {
        match self.role {
            Role::Arbitrary => 0,
            Role::Generated => 2,
            _ => 1,
        }
    }

    /// Two bits: whether the piece goes on above its nth row, and below.
    fn links(self, row: u32) -> u8 {
        u8::from(row > 0) | u8::from(row + 1 < self.rows) << 1
    }

    /// An array of tessellation factors takes the last column, and so leaves the most room.
    fn first_column(self) -> u32 {
        if self.role == Role::TessFactor && self.rows > 1 { 3 } else { 0 }
    }
}

#[derive(Clone, Copy, Default)]
struct Register {
    ranks: [Option<u8>; 4],
    format: Option<(u8, bool)>,
    links: u8,
    /// It holds a system value, so no array may link it to further rows.
    is_sealed: bool,
}

impl Register {
    fn accepts(&self, piece: Piece, links: u8, column: u32) -> bool {
        let links_agree = match piece.role {
            Role::System | Role::Generated => self.links == 0,
            Role::TessFactor => self.links & !links == 0,
            _ => true,
        };
        let is_in_order = |(at, rank): (u32, &Option<u8>)| {
            rank.is_none_or(|rank| {
                if at < column { rank <= piece.rank() } else { at >= column + piece.columns && rank >= piece.rank() }
            })
        };
        links_agree
            && !(self.is_sealed && links & !self.links != 0)
            && self.format.is_none_or(|format| format == piece.format)
            && (0..).zip(&self.ranks).all(is_in_order)
    }
}

#[derive(Clone, Default)]
struct Grid([Register; ROWS as usize]);

impl Grid {
    fn find(&self, piece: Piece, rows: Range<u32>) -> Option<Location> {
        let starts = rows.start..(rows.end.min(ROWS) + 1).checked_sub(piece.rows)?;
        let columns = piece.first_column()..5u32.saturating_sub(piece.columns);
        let mut places = starts.flat_map(|row| columns.clone().map(move |column| Location { row, column }));
        places
            .find(|at| (0..piece.rows).all(|i| self.0[(at.row + i) as usize].accepts(piece, piece.links(i), at.column)))
    }

    /// Takes the first place that fits.
    fn place(&mut self, piece: Piece, rows: Range<u32>) -> Option<Location> {
        let at = self.find(piece, rows)?;
        for i in 0..piece.rows {
            let register = &mut self.0[(at.row + i) as usize];
            register.ranks[at.column as usize..][..piece.columns as usize].fill(Some(piece.rank()));
            register.format = Some(piece.format);
            register.links |= piece.links(i);
            register.is_sealed |= matches!(piece.role, Role::System | Role::Generated | Role::TessFactor);
        }
        Some(at)
    }
}

/// Appending an element moves no earlier one. Clip and cull distances share up to two registers of their own.
fn pack_in_order(elements: &mut [&mut Element]) {
    let (mut grid, mut distances) = (Grid::default(), Grid::default());
    let mut reserved: Vec<u32> = Vec::new();
    let mut place_distance = |grid: &mut Grid, piece: Piece| {
        let inner = distances.place(piece, 0..CLIP_ROWS)?;
        let missing = (inner.row + piece.rows).saturating_sub(reserved.len() as u32);
        if missing > 0 {
            let first = reserved.first().filter(|_| piece.rows > 1).map_or(0, |row| row + 1);
            let start = grid.place(Piece { rows: missing, columns: 4, ..piece }, first..ROWS)?.row;
            reserved.extend(start..start + missing);
        }
        let is_unbroken = piece.rows == 1 || reserved[1] == reserved[0] + 1;
        is_unbroken.then(|| Location { row: reserved[inner.row as usize], column: inner.column })
    };
    for element in elements {
        let piece = Piece::of(element);
        element.location =
            if piece.role == Role::ClipCull { place_distance(&mut grid, piece) } else { grid.place(piece, 0..ROWS) };
    }
}

/// Packs one kind after another, the largest of each first.
fn pack_tightly(elements: &mut [&mut Element]) {
    let turn = |element: &Element| match element.role {
        Role::Arbitrary | Role::System if element.columns == 4 => 0,
        Role::TessFactor if element.rows() > 1 => 1,
        Role::Arbitrary => 2,
        Role::ClipCull => 4,
        Role::Generated => 5,
        _ => 3,
    };
    hlslc_ir::sort_by_key(elements, |it| (turn(it), it.interpolation as u8, Reverse(it.rows()), Reverse(it.columns)));
    let mut grid = Grid::default();
    for kind in elements.chunk_by_mut(|a, b| turn(a) == turn(b)) {
        if kind[0].role == Role::ClipCull {
            pack_distances_tightly(&mut grid, kind);
        } else {
            kind.iter_mut().for_each(|element| element.location = grid.place(Piece::of(element), 0..ROWS));
        }
    }
}

fn pack_distances_tightly(grid: &mut Grid, elements: &mut [&mut Element]) {
    let fit = |grid: &mut Grid, elements: &mut [&mut Element], row: u32| {
        elements.iter_mut().all(|element| {
            element.location = grid.place(Piece::of(element), row..row + CLIP_ROWS);
            element.location.is_some()
        })
    };
    if elements.iter().any(|element| element.rows() > 1) {
        if let Some(row) = (0..ROWS).find(|&row| fit(&mut grid.clone(), elements, row)) {
            fit(grid, elements, row);
        }
        return;
    }
    // They form two runs, and each run moves as one.
    fit(&mut Grid::default(), elements, 0);
    let row_of = |element: &Element| element.location.map(|at| at.row);
    hlslc_ir::sort_by_key(elements, |element| row_of(element));
    for run in elements.chunk_by_mut(|a, b| row_of(a) == row_of(b)).filter(|run| run[0].location.is_some()) {
        let whole = Piece { columns: run.iter().map(|element| element.columns).sum(), ..Piece::of(run[0]) };
        let start = grid.place(whole, 0..ROWS);
        for element in run {
            element.location =
                start.zip(element.location).map(|(at, own)| Location { column: at.column + own.column, ..at });
        }
    }
}
