#[derive(Clone, Debug, Default)]
pub struct Preview {}

impl Preview {
    pub fn to_markdown(&self) -> String {
        String::new()
    }

    pub fn to_text(&self) -> String {
        String::new()
    }
}
