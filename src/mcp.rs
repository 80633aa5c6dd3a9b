//! The registry's read-only tools, served over standard input and output by the Model Context Protocol.

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt, service::RequestContext};

use crate::agent::{Call, Definition, Registry};
use crate::error::Result;
use crate::tools::Fact;

struct Server(Registry<Fact>);

/// Serves until the client closes the connection.
pub async fn serve(tools: Registry<Fact>) -> Result<()> {
    Server(tools.read_only()).serve(rmcp::transport::stdio()).await?.waiting().await?;
    Ok(())
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("bookdesk", env!("CARGO_PKG_VERSION")))
            .with_instructions("A town library's catalogue. Use the tools; never guess availability.")
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tool = |tool: &Definition| {
            Tool::new(tool.name, tool.description, tool.parameters.clone())
                .with_annotations(ToolAnnotations::new().read_only(true))
        };
        Ok(ListToolsResult::with_all_items(self.0.definitions().map(tool).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if !self.0.offers(&request.name) {
            return Err(ErrorData::invalid_params(format!("Unknown tool {}.", request.name), None));
        }
        let call =
            Call { name: request.name.into_owned(), arguments: Ok(request.arguments.unwrap_or_default().into()) };
        let outcome = self.0.look_up(call).await;
        let mut value = outcome.for_model();
        // This client shows its model's words, so the model gets the true sentence to copy.
        outcome.result.iter().for_each(|fact| value["summary"] = fact.sentence().into());
        let content = vec![ContentBlock::text(value.to_string())];
        let mut result =
            if outcome.result.is_ok() { CallToolResult::success(content) } else { CallToolResult::error(content) };
        result.structured_content = Some(value);
        Ok(result.into())
    }
}
