fn pick(condition: bool, yes: u32, no: u32) -> u32 {
    return select(no, yes, condition);
}
