// The part of Claude Code's mod API that cu uses. The tests with the real harness are what hold it true.
declare namespace Claude {
  interface Component<Props> { readonly props?: Props }
  interface Drawing { readonly drawing: unique symbol }

  /** What a hook receives as `$`. */
  interface Host {
    command: { register(command: { name: string; description: string }): Promise<void> };
    mcp: {
      call(server: string, tool: string, args: object, options: { asApp: boolean }): Promise<{ content: { text: string }[]; isError?: boolean }>;
      connect(server: string): Promise<unknown>;
    };
    plugin: { root: string };
    process: { run(command: string[], options: { timeoutMs: number }): Promise<{ exitCode: number; stdout: string; stderr: string }> };
    session: { id(): Promise<string> };
    ui: {
      ask(question: string, options: { header: string; options: string[] }): Promise<string>;
      invalidate(event: 'ui.render'): void;
      log(text: string): void;
      open(pane: { id: string; title: string; focus: boolean; closeOnEscape: boolean; rows: number }): Promise<{ isPlaced: boolean }>;
      resolve(event: Events['ui.render']): {
        Box: Component<{ flexDirection?: 'row' | 'column'; gap?: number; paddingLeft?: number }>;
        Text: Component<{ bold?: boolean; color?: string; dimColor?: boolean }>;
        Button: Component<{ key: string; label: string; onPress(): unknown }>;
        Input: Component<{ key: string; label: string; placeholder: string; submitLabel: string; autoFocus: boolean; onSubmit(typed: string): unknown }>;
      };
    };
  }

  interface Events {
    'classic.Elicitation': {
      mcp_server_name: string;
      message: string;
      requested_schema?: { properties?: Record<string, { enum?: string[]; enumNames?: string[] }> };
    };
    'command.run': { command: string };
    'mcp.connect': { server: string };
    'prompt.context': object;
    'prompt.submit': object;
    'session.end': { sessionId: string };
    'session.start': object;
    'tool.call': { agentId?: string; tool_use_id: string };
    'turn.complete': { agentId?: string; turnId: string; reason: string };
    'turn.start': { agentId?: string; turnId: string };
    'ui.render': { component: string; requestId: string };
  }

  type Next<Name extends keyof Events> = (event: Events[Name]) =>
    Promise<Name extends 'prompt.context' ? { blocks: { name: string; text: string }[] } : unknown>;
  type Hook<Name extends keyof Events> = ($: Host, event: Events[Name], next: Next<Name>) => unknown;

  interface On {
    <Name extends keyof Events>(name: Name, hook: Hook<Name>): void;
    <Name extends keyof Events>(name: Name, only: Record<string, string | string[]>, hook: Hook<Name>): void;
  }
}

declare function h<Props>(
  component: Claude.Component<Props>, props: NoInfer<Props>, ...children: (Claude.Drawing | string | false | undefined)[]): Claude.Drawing;
