fn pick(condition: bool, yes: u32, no: u32) -> u32 {
    var chosen = no;
    if condition {
        chosen = yes;
    }
    return chosen;
}
