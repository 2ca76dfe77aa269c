// Supports files of LLVM IR and C++. Other extensions own those files, and the server only adds a few features.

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

// Match IR by file name. Extensions use different language ids for it, and without an extension it is plain text.
const IR = [{ scheme: 'file', pattern: '**/*.ll' }];
const IR_AND_CPP = [...IR, { scheme: 'file', language: 'cpp' }];

function isInCheckout(file: string): boolean {
  const folder = path.dirname(file);
  return folder !== file && (existsSync(path.join(folder, 'llvm/include/llvm/IR')) || isInCheckout(folder));
}

/** Whether the server has anything to offer for this file of IR or C++. Other such files must not start it. */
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
