// The part of Pi's and Oh My Pi's extension API that cu uses. The tests with the real harnesses are what hold it true.
declare namespace Pi {
  interface Context {
    hasUI: boolean;
    mode?: string;
    isIdle(): boolean;
    sessionManager: {
      getHeader(): { parentSession?: string } | null;
      getSessionFile(): string | undefined;
      getSessionId(): string;
    };
    ui: {
      getEditorText(): string;
      setEditorText(text: string): void;
      notify(text: string, level: 'info' | 'warning' | 'error'): void;
      select(title: string, labels: string[], options: { signal: AbortSignal; timeout?: number; initialIndex?: number }): Promise<string | undefined>;
    };
  }

  interface Events {
    agent_end: { willContinue?: boolean; messages: { role: string; stopReason?: string }[] };
    agent_settled: { aborted: boolean };
    agent_start: object;
    /** Oh My Pi has the first member, and Pi the second. */
    before_agent_start: { systemPrompt: string[]; systemPromptOptions: { sections: Record<string, string> } };
    session_shutdown: object;
    session_start: object;
    session_switch: object;
  }

  interface Tool {
    name: string;
    label: string;
    description: string;
    parameters: object;
    execute(callId: string, args: object, signal: AbortSignal | undefined, onUpdate: unknown, context: Context): Promise<object>;
  }

  interface Api {
    on<Name extends keyof Events>(name: Name, handler: (event: Events[Name], context: Context) => unknown): void;
    registerCommand(name: string, command: { description: string; handler(line: string, context: Context): unknown }): void;
    registerTool(tool: Tool): void;
  }
}

/** What the extension exchanges with cu. */
declare namespace Cu {
  interface Setup { command: string[]; environment: Record<string, string>; rule: string }
  interface Tool { name: string; description: string; inputSchema: object }
  interface Question { message: string; requestedSchema: { properties: Record<string, { enum: string[]; enumNames: string[]; default?: string }> } }

  /** The result of each request. */
  interface Results {
    initialize: { instructions: string };
    'tools/call': { content: { text: string }[]; isError?: boolean };
    'tools/list': { tools: Tool[] };
  }

  /** A JSON-RPC message. What `params` and `result` hold depends on the method. */
  interface Message { id?: number; method?: string; params?: any; result?: any; error?: { code?: number; message: string } }
  type Handlers = Record<string, (params: any, signal: AbortSignal) => object>;
}
