//! What the editor shows for a call: the operation behind its opcode, and the names of its parameters.

use tdlens_syntax::{FileId, Location, Span};

use super::Calls;
use super::cursor::line_around;
use super::fit::Fit;
use super::profile::ShaderModel;
use super::read::{Call, Value, calls};
use crate::dxil::model::Position;
use crate::dxil::row::Row;
use crate::markdown::{code, fenced};
use crate::prose::commas;
use crate::{Explanation, Label};

/// How far above a position a call that is wrapped over several lines may start.
const LOOK_BACK: usize = 4096;

/// The calls that overlap a span, and perhaps some before it.
fn calls_near(text: &str, span: Span) -> impl Iterator<Item = Call<'_>> {
    let [start, end] = [(span.start as usize).saturating_sub(LOOK_BACK), span.end as usize];
    calls(text, line_around(text, start.min(text.len())).start..line_around(text, end.min(text.len())).end)
}

pub fn labels(model: &Calls, text: &str, within: Span) -> Vec<Label> {
    let label = |call: Call<'_>| {
        let row = model.table.row(call.opcode()?)?;
        let location = Location { file: FileId::ROOT, span: call.operands[0].span };
        Some(Label { location, text: row.name.clone(), documentation: heading(row) })
    };
    calls_near(text, within).filter_map(label).collect()
}

/// Explains the function's name, the opcode, or a numeric argument at an offset. Named values are left to any other
/// language server that handles the file.
pub fn explain(model: &Calls, text: &str, offset: u32) -> Option<Explanation> {
    let call =
        calls_near(text, Span::new(offset, offset)).find(|it| it.span.start <= offset + 1 && offset <= it.span.end)?;
    let row = call.opcode().and_then(|opcode| model.table.row(opcode));
    let rows = row.map_or(model.table.rows_of(call.class_and_suffix().0), std::slice::from_ref);
    let name = Span::new(call.name_span.start - 1, call.name_span.end);
    let opcode = row.map(|_| call.operands[0].span);
    let Some(span) = [Some(name), opcode].into_iter().flatten().find(|span| span.touches(offset)) else {
        return argument(row?, &call, offset);
    };
    let places = rows.iter().filter_map(|row| model.records.as_ref()?.with_opcode(row.opcode)?.1);
    let markdown = match rows {
        [] => return None,
        [row] => operation(row, &call),
        _ => {
            let operations = commas(rows.iter().map(|row| format!("{} ({})", code(&row.name), row.opcode)));
            format!("DXIL operation class {}: {operations}", code(&rows[0].class))
        }
    };
    Some(Explanation { span, markdown, definitions: places.collect() })
}

fn heading(row: &Row) -> String {
    format!("DXIL operation {}, opcode {}, class {}", code(&row.name), row.opcode, code(&row.class))
}

fn operation(row: &Row, call: &Call<'_>) -> String {
    // A declaration with more parameters than this gets a line for each.
    const MAX_ON_ONE_LINE: usize = 3;
    let fit = Fit::new(row, call);
    let example = row.declaration(row.main_overloads()[0].item);
    let function = fit.function().filter(|_| fit.unsupported_type().is_none());
    let shown = |position, pattern, otherwise: String| {
        function.as_ref().and(fit.wanted(position, pattern)).map_or(otherwise, |ty| ty.to_string())
    };
    let parameters = row.arguments.iter().zip(&example.arguments).enumerate().map(|(index, (parameter, ty))| {
        format!("{} %{}", shown(Position::Argument(index), parameter.pattern, ty.to_string()), parameter.name)
    });
    let (opening, comma) = if row.arguments.len() > MAX_ON_ONE_LINE { ("\n    ", ",\n    ") } else { ("", ", ") };
    let parameters = Vec::from_iter(["i32 %opcode".to_owned()].into_iter().chain(parameters)).join(comma);
    let result = shown(Position::Result, row.result, example.result.to_string());
    let declaration =
        format!("declare {result} @{}({opening}{parameters})", function.clone().unwrap_or(example.name()));

    let since = fit.overload().and_then(|it| row.since_of(it)).unwrap_or(row.since);
    let stage = |name: &str| match row.since_of_stage(name) {
        later if later > since => format!("{name} (from 6.{})", later.minor),
        _ => name.to_owned(),
    };
    let stages =
        row.stages.as_ref().map_or("all stages".to_owned(), |all| commas(all.iter().map(|it| stage(it.as_str()))));
    format!("{}\n\n{}\n\nFrom {}, in {stages}.", heading(row), fenced("llvm", &declaration), ShaderModel(since))
}

fn argument(row: &Row, call: &Call<'_>, offset: u32) -> Option<Explanation> {
    let mut arguments = call.arguments(row.arguments.len()).zip(&row.arguments).enumerate();
    let (index, (operand, parameter)) = arguments.find(|(_, (operand, _))| operand.span.touches(offset))?;
    let Value::Integer(value) = operand.value else { return None };
    let mut markdown = format!("{} of {}", code(&parameter.name), code(&row.name));
    if let Some(constant) = row.constant(index).filter(|it| !it.values.is_empty()) {
        let meaning = constant.name(value).map_or("unknown".to_owned(), |name| code(&name));
        markdown += &format!(": {meaning}, of {}", constant.choices());
    }
    Some(Explanation { span: operand.span, markdown, definitions: Vec::new() })
}
