// The server's extensions to LSP. docs/protocol.md describes them.

import { NotificationType, RequestType } from 'vscode-languageclient/node';
import type { DocumentLink, Location, Position, StaticFeature, TextDocumentIdentifier } from 'vscode-languageclient/node';

export interface Preview {
  title: string;
  language: 'llvm' | 'opencl' | 'hlsl' | 'tablegen' | 'diff';
  text: string;
}

export interface Analyzed {
  uri: string;
  root: string;
}

interface DocumentParams {
  textDocument: TextDocumentIdentifier;
}

/** `position` refers to `text`, the text of a preview. If `text` is absent, it refers to the document. */
export interface PlaceParams extends DocumentParams {
  text?: string;
  position?: Position;
}

export interface Trail {
  title: string;
  records: string[];
  steps: { location: Location; text: string }[];
}

export const previewLinksRequest = new RequestType<PlaceParams, DocumentLink[] | null, void>('tdlens/previewLinks');
export const previewDefinitionRequest = new RequestType<PlaceParams, Location[] | null, void>(
  'tdlens/previewDefinition',
);
export const whyRequest = new RequestType<PlaceParams & { record?: string }, Trail | null, void>('tdlens/why');
export const pingRequest = new RequestType<object, null, void>('tdlens/ping');
export const previewRequest = new RequestType<DocumentParams & { position?: Position }, Preview | null, void>(
  'tdlens/preview',
);
export const diffRequest = new RequestType<DocumentParams, Preview | null, void>('tdlens/diff');
export const rootsRequest = new RequestType<DocumentParams, { current: string; roots: string[] } | null, void>(
  'tdlens/roots',
);
export const setRootRequest = new RequestType<DocumentParams & { root: string | null }, null, void>('tdlens/setRoot');
export const didAnalyzeNotification = new NotificationType<Analyzed>('tdlens/didAnalyze');

/** Asks for `tdlens/didAnalyze`, and for code lenses that open our own preview. */
export const tdlensCapability: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { tdlens: true };
  },
  initialize: () => undefined,
  getState: () => ({ kind: 'static' }),
  clear: () => undefined,
};
