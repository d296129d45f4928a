//! What a column's name says about the sign of its values.

const ELEMENTS: &str = "ag al as au b ba be bi br c ca cd ce cl co cr cs cu dy er eu f fe ga gd ge \
    hf hg ho in ir k la li lu mg mn mo n na nb nd ni o os p pb pd pr pt rb re rh ru s sb sc se si \
    sm sn sr ta tb te th ti tl tm u v w y yb zn zr";

const SUBSTANCES: &str = "aluminium aluminum alumina antimony arsenic cadmium carbon chromium \
    cobalt copper gold iron lead lithium manganese mercury molybdenum nickel palladium phosphorus \
    platinum silica silver sulfur sulphur tin tungsten uranium zinc grade assay conc concentration \
    fet aueq ageq cueq nieq zneq treo";

const UNITS: &str = "ppm ppb pct percent gpt opt wt mgkg";

/// Words of quantities that can be negative.
const SIGNED: &str = "loi ppc pf ignition log ln lg logit clr alr ilr score ns nscore zscore \
    norm std residual resid error diff change delta anomaly temp temperature eh orp nag napp \
    sus susc magsus susceptibility dip elev elevation rl lat latitude lon long longitude pc";

fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry.eq_ignore_ascii_case(word))
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Whether the name is that of a quantity that can be negative, such as `LOI` or `log_Cu`.
pub(crate) fn is_signed(name: &str) -> bool {
    let without_digits = |word| str::trim_end_matches(word, |c: char| c.is_ascii_digit());
    let lower =
        name.to_lowercase().replace("l.o.i", "loi").replace("p.f", "pf").replace("p.p.c", "ppc");
    // In `Cu_pc` the second word is a unit; in `PC1` it is a principal component.
    let signed_word = |(at, word)| listed(SIGNED, word) && (at == 0 || word != "pc");
    let isotope = lower.strip_prefix('d').is_some_and(|rest| rest.starts_with(char::is_numeric));
    words(&lower).map(without_digits).enumerate().any(signed_word)
        || isotope
        || lower.contains('δ')
        || ["log", "ln", "loi"].iter().any(|prefix| lower.starts_with(prefix))
}

/// Whether the name is that of an element, an oxide or a grade, or has a concentration's unit.
pub(crate) fn is_concentration(name: &str) -> bool {
    let lower = name.to_lowercase();
    let has_unit = ["%", "g/t", "g_t", "mg/kg", "mg_kg"].iter().any(|unit| lower.contains(unit));
    // Alone, `y` and small single letters are more often variables than elements.
    let is_variable = lower == "y" || (name.len() == 1 && name == lower);
    !is_signed(name)
        && (has_unit
            || words(name).next() == Some("CuT")
            || words(name).any(|word| listed(UNITS, word) || listed(SUBSTANCES, word))
            || (!is_variable && words(&lower).next().is_some_and(is_formula)))
}

/// Whether a word in lower case is an element, or an oxide such as `al2o3`.
fn is_formula(word: &str) -> bool {
    let oxide_of = word.trim_end_matches(char::is_numeric).strip_suffix('o');
    listed(ELEMENTS, word)
        || oxide_of.is_some_and(|rest| listed(ELEMENTS, rest.trim_end_matches(char::is_numeric)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_tell_concentrations_from_signed_quantities() {
        for name in
            ["CU", "Au_ppm", "Fe (%)", "AL2O3", "SiO2", "zinc", "S", "Y_ppm", "Cu_pc", "CuT"]
        {
            assert!(is_concentration(name), "{name}");
        }
        for name in [
            "LOI",
            "L.O.I. %",
            "P.F. (%)",
            "LOI1000_pct",
            "log_Cu",
            "logCu",
            "Cu_log10",
            "d34S",
            "PC1",
            "Temp",
        ] {
            assert!(is_signed(name) && !is_concentration(name), "{name}");
        }
        for name in ["y", "Y", "b", "value", "x1", "G1", "pH", "cut_fill"] {
            assert!(!is_signed(name) && !is_concentration(name), "{name}");
        }
    }
}
