// Files of LLVM IR and of C++, which belong to other extensions. The server adds a few answers to theirs.

import { existsSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import {
  CodeActionRequest,
  DefinitionRequest,
  DidChangeTextDocumentNotification,
  DidCloseTextDocumentNotification,
  DidOpenTextDocumentNotification,
  HoverRequest,
  InlayHintRequest,
  TextDocumentSyncKind,
} from 'vscode-languageclient/node';
import type { LanguageClient, StaticFeature } from 'vscode-languageclient/node';

// Extensions differ in their name for the language of IR, and without one it is plain text.
const IR = [{ scheme: 'file', pattern: '**/*.ll' }];
const IR_AND_CPP = [...IR, { scheme: 'file', language: 'cpp' }];

function isInCheckout(file: string): boolean {
  const folder = path.dirname(file);
  return folder !== file && (existsSync(path.join(folder, 'llvm/include/llvm/IR')) || isInCheckout(folder));
}

/** Whether a file of IR or C++ can get an answer from the server. Any other project is no reason to start it. */
export function isGuest(document: vscode.TextDocument): boolean {
  const hasCalls = vscode.languages.match(IR, document) > 0 && document.getText().includes('dx.op.');
  return hasCalls || (vscode.languages.match(IR_AND_CPP, document) > 0 && isInCheckout(document.uri.fsPath));
}

/**
 * Registers only the features whose results VS Code merges with those of other extensions. A formatter or a provider of
 * semantic tokens would compete with theirs.
 */
export function guestFeatures(client: LanguageClient): StaticFeature {
  const all = { id: 'guests', registerOptions: { documentSelector: IR_AND_CPP } };
  const onlyIr = { id: 'guests', registerOptions: { documentSelector: IR } };
  return {
    fillClientCapabilities: () => undefined,
    getState: () => ({ kind: 'static' }),
    clear: () => undefined,
    initialize: () => {
      client.getFeature(DidOpenTextDocumentNotification.method).register(all);
      client.getFeature(DidChangeTextDocumentNotification.method).register({
        ...all,
        registerOptions: { ...all.registerOptions, syncKind: TextDocumentSyncKind.Incremental },
      });
      client.getFeature(DidCloseTextDocumentNotification.method).register(all);
      client.getFeature(HoverRequest.method).register(all);
      client.getFeature(DefinitionRequest.method).register(all);
      client.getFeature(InlayHintRequest.method).register(onlyIr);
      client.getFeature(CodeActionRequest.method).register(onlyIr);
    },
  };
}
