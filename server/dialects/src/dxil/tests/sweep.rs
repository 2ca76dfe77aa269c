use super::checkout::{Checkout, apply};
use tdlens_syntax::{Safety, Severity, tokens};
#[test]
#[ignore]
fn sweep() {
    let release: u32 = std::env::var("REL").unwrap().parse().unwrap();
    let mut c = Checkout::new(release);
    let text = c.text.clone();
    let key = |f: &tdlens_syntax::Diagnostic| (f.rule.name, f.record.clone(), f.message.clone());
    let base: Vec<_> = c.released().findings().iter().map(key).collect();
    let muts: Vec<(usize, usize, String)> =
        serde_json::from_str(&std::fs::read_to_string(format!("/tmp/dxil-scratch/m{release}.json")).unwrap()).unwrap();
    let _ = tokens("");
    let mut out = String::new();
    for (s, e, new) in muts {
        let t = format!("{}{new}{}", &text[..s], &text[e..]);
        let fx = c.analyse(&t);
        let _ = fx.dialects.signatures(&fx.records, &Default::default());
        let found: Vec<_> = fx
            .findings()
            .into_iter()
            .filter(|f| !base.contains(&key(f)) && (release != 19 || f.rule.name != "dxil-llvm-type"))
            .collect();
        let fix =
            found.iter().flat_map(|f| f.fixes.first()).find(|f| f.safety != Safety::Guess).and_then(|f| apply(f, &t));
        let left = fix.map(|t| {
            c.analyse(&t)
                .findings()
                .into_iter()
                .filter(|f| !base.contains(&key(f)) && f.severity != Severity::Info)
                .map(|f| format!("{} {}", f.rule.name, f.message))
                .collect::<Vec<_>>()
        });
        let fs: Vec<_> = found
            .iter()
            .map(|f| serde_json::json!([format!("{:?}", f.severity), f.rule.name, f.record, f.message]))
            .collect();
        out += &format!("{}\n", serde_json::json!({"s": s, "old": &text[s..e], "new": new, "found": fs, "left": left}));
    }
    std::fs::write(format!("/tmp/dxil-scratch/r{release}.jsonl"), out).unwrap();
}
