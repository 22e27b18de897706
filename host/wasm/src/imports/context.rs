//! Where the plugin is running. It is always granted.

use super::{Imports, Invocation, wit::context::Host};

impl Imports {
    fn fact<T: Default>(&self, of: impl FnOnce(&Invocation) -> T) -> T {
        self.invocation.as_ref().map(of).unwrap_or_default()
    }
}

impl Host for Imports {
    async fn folder(&mut self) -> String {
        self.fact(|call| call.rights.workspace().cwd().display().to_string())
    }

    async fn workspace(&mut self) -> String {
        self.fact(|call| call.rights.workspace().root().display().to_string())
    }

    async fn branch(&mut self) -> Option<String> {
        self.fact(|call| call.rights.workspace().branch())
    }

    async fn session_id(&mut self) -> String {
        self.fact(|call| call.session.id().to_owned())
    }

    async fn model(&mut self) -> Option<String> {
        self.fact(|call| call.session.setup().model())
    }

    async fn mode(&mut self) -> String {
        self.fact(|call| call.session.mode().to_string())
    }

    async fn tokens_used(&mut self) -> u64 {
        self.fact(|call| call.session.tokens_used())
    }

    async fn window(&mut self) -> u64 {
        self.fact(|call| call.session.setup().window())
    }

    async fn attended(&mut self) -> bool {
        self.fact(|call| call.session.attended())
    }
}
