pub async fn fill(_: &crate::library::Library) -> crate::error::Result<()> { todo!() }
