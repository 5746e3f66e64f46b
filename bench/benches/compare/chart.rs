//! Every ratio as a dot, on one line for each work.

use std::{error::Error, path::Path};

use plotters::prelude::*;

use crate::{measure::Timings, work::LENGTHS};

const COLOURS: [RGBColor; 3] = [RGBColor(213, 94, 0), RGBColor(230, 180, 0), RGBColor(0, 114, 178)];
const LINE_HEIGHT: u32 = 24;

pub fn draw(results: &[Timings], path: &Path) -> Result<(), Box<dyn Error>> {
    let works = results.chunk_by(|a, b| a.case.work == b.case.work);
    let works = Vec::from_iter(works.filter(|cases| cases.len() > 1).rev());
    let page =
        SVGBackend::new(path, (900, 90 + LINE_HEIGHT * works.len() as u32)).into_drawing_area();
    page.fill(&WHITE)?;
    let (lines, mut chart) = (works.len() as f64, ChartBuilder::on(&page));
    chart.margin(15).x_label_area_size(45).y_label_area_size(230);
    let mut chart = chart.build_cartesian_2d((0.001..1000.0).log_scale(), -0.5..lines - 0.5)?;
    let name = |line: &f64| works.get(*line as usize).map_or("", |it| it[0].case.work).to_owned();
    (chart.configure_mesh().max_light_lines(0).label_style(("sans-serif", 15)))
        .y_labels(works.len() + 1)
        .y_label_formatter(&name)
        .x_label_formatter(&f64::to_string)
        .x_desc("the fastest peer's time over ours: right of 1, we are faster")
        .draw()?;
    chart.draw_series([PathElement::new([(1.0, -0.5), (1.0, lines - 0.5)], BLACK)])?;

    for ((length, colour), offset) in LENGTHS.into_iter().zip(COLOURS).zip([0.25, 0.0, -0.25]) {
        let dots = works.iter().enumerate().flat_map(|(line, cases)| {
            let contests = cases.iter().filter(|it| it.case.length == length);
            contests.flat_map(Timings::contests).map(move |it| (it.ratio(), line as f64 + offset))
        });
        (chart.draw_series(dots.map(|place| Circle::new(place, 2, colour.filled())))?)
            .label(format!("length {length}"))
            .legend(move |place| Circle::new(place, 4, colour.filled()));
    }
    let mut legend = chart.configure_series_labels();
    legend.position(SeriesLabelPosition::UpperRight).background_style(WHITE).border_style(BLACK);
    legend.label_font(("sans-serif", 15)).draw()?;
    Ok(page.present()?)
}
