// Generated from openapi/openapi.json by `npm run generate`.
export const ROUTES = {
    createWorkflow: {"method":"POST","path":"/workflows","query":["ifNew"],"body":"fields","replies":"data"},
    listWorkflows: {"method":"GET","path":"/workflows","query":["search","page","per_page","cursor"],"replies":"page"},
    validateWorkflow: {"method":"POST","path":"/workflows/validate","query":[],"body":"fields","replies":"data"},
    getWorkflow: {"method":"GET","path":"/workflows/{workflowId}","query":["revision","inputs"],"replies":"data"},
    replaceWorkflow: {"method":"PUT","path":"/workflows/{workflowId}","query":[],"body":"fields","replies":"data"},
    deleteWorkflow: {"method":"DELETE","path":"/workflows/{workflowId}","query":["ifUnused"],"replies":"data"},
    listWorkflowRevisions: {"method":"GET","path":"/workflows/{workflowId}/revisions","query":["page","per_page","cursor"],"replies":"page"},
    registerGate: {"method":"POST","path":"/gates","query":["ifNew"],"body":"fields","replies":"data"},
    listGates: {"method":"GET","path":"/gates","query":["search","page","per_page","cursor"],"replies":"page"},
    validateGate: {"method":"POST","path":"/gates/validate","query":[],"body":"fields","replies":"data"},
    getGate: {"method":"GET","path":"/gates/{gateId}","query":["revision"],"replies":"data"},
    replaceGate: {"method":"PUT","path":"/gates/{gateId}","query":[],"body":"fields","replies":"data"},
    deleteGate: {"method":"DELETE","path":"/gates/{gateId}","query":["ifUnused"],"replies":"data"},
    listGateRevisions: {"method":"GET","path":"/gates/{gateId}/revisions","query":["page","per_page","cursor"],"replies":"page"},
    evaluateGate: {"method":"POST","path":"/gates/{gateId}/evaluate","query":[],"body":"fields","replies":"data"},
    getGateHints: {"method":"POST","path":"/gates/{gateId}/hints","query":[],"body":"fields","replies":"data"},
    tryGate: {"method":"POST","path":"/gates/try","query":[],"body":"fields","replies":"data"},
    listGateEvaluations: {"method":"GET","path":"/gates/{gateId}/evaluations","query":["page","per_page","cursor"],"replies":"page"},
    getGateMetrics: {"method":"GET","path":"/gates/{gateId}/metrics","query":[],"replies":"data"},
    createEnvelope: {"method":"POST","path":"/envelopes","query":["ifNew"],"body":"fields","replies":"data"},
    listEnvelopes: {"method":"GET","path":"/envelopes","query":["search","page","per_page","cursor"],"replies":"page"},
    validateEnvelope: {"method":"POST","path":"/envelopes/validate","query":[],"body":"fields","replies":"data"},
    getEnvelope: {"method":"GET","path":"/envelopes/{envelopeId}","query":["revision"],"replies":"data"},
    replaceEnvelope: {"method":"PUT","path":"/envelopes/{envelopeId}","query":[],"body":"fields","replies":"data"},
    deleteEnvelope: {"method":"DELETE","path":"/envelopes/{envelopeId}","query":["ifUnused"],"replies":"data"},
    listEnvelopeRevisions: {"method":"GET","path":"/envelopes/{envelopeId}/revisions","query":["page","per_page","cursor"],"replies":"page"},
    renderEnvelope: {"method":"POST","path":"/envelopes/{envelopeId}/render","query":[],"body":"fields","replies":"data"},
    tryEnvelope: {"method":"POST","path":"/envelopes/try","query":[],"body":"fields","replies":"data"},
    defineSchema: {"method":"POST","path":"/templates/schemas","query":["ifNew"],"body":"fields","replies":"data"},
    listSchemas: {"method":"GET","path":"/templates/schemas","query":["search","page","per_page","cursor"],"replies":"page"},
    validateSchema: {"method":"POST","path":"/templates/schemas/validate","query":[],"body":"fields","replies":"data"},
    getSchema: {"method":"GET","path":"/templates/schemas/{schemaId}","query":["revision"],"replies":"data"},
    replaceSchema: {"method":"PUT","path":"/templates/schemas/{schemaId}","query":[],"body":"fields","replies":"data"},
    deleteSchema: {"method":"DELETE","path":"/templates/schemas/{schemaId}","query":["ifUnused"],"replies":"data"},
    listSchemaRevisions: {"method":"GET","path":"/templates/schemas/{schemaId}/revisions","query":["page","per_page","cursor"],"replies":"page"},
    createTemplate: {"method":"POST","path":"/templates","query":["ifNew"],"body":"fields","replies":"data"},
    generateResponse: {"method":"POST","path":"/templates/{schemaId}/generate","query":[],"body":"fields","replies":"data"},
    downloadHydrationLibrary: {"method":"GET","path":"/downloads/template-runner-2.1.0.tgz","query":[],"replies":"file"},
    registerPrompt: {"method":"POST","path":"/prompts","query":["ifNew"],"body":"fields","replies":"data"},
    listPrompts: {"method":"GET","path":"/prompts","query":["search","page","per_page","cursor"],"replies":"page"},
    validatePrompt: {"method":"POST","path":"/prompts/validate","query":[],"body":"fields","replies":"data"},
    getPrompt: {"method":"GET","path":"/prompts/{promptId}","query":["revision","inputs"],"replies":"data"},
    replacePrompt: {"method":"PUT","path":"/prompts/{promptId}","query":[],"body":"fields","replies":"data"},
    deletePrompt: {"method":"DELETE","path":"/prompts/{promptId}","query":["ifUnused"],"replies":"data"},
    listPromptRevisions: {"method":"GET","path":"/prompts/{promptId}/revisions","query":["page","per_page","cursor"],"replies":"page"},
    renderPrompt: {"method":"POST","path":"/prompts/{promptId}/render","query":[],"body":"fields","replies":"data"},
    migratePrompt: {"method":"POST","path":"/prompts/{promptId}/migrate","query":[],"replies":"data"},
    createSuite: {"method":"POST","path":"/suites","query":["ifNew"],"body":"fields","replies":"data"},
    listSuites: {"method":"GET","path":"/suites","query":["search","page","per_page","cursor"],"replies":"page"},
    validateSuite: {"method":"POST","path":"/suites/validate","query":[],"body":"fields","replies":"data"},
    getSuite: {"method":"GET","path":"/suites/{suiteId}","query":["revision"],"replies":"data"},
    replaceSuite: {"method":"PUT","path":"/suites/{suiteId}","query":[],"body":"fields","replies":"data"},
    deleteSuite: {"method":"DELETE","path":"/suites/{suiteId}","query":["ifUnused"],"replies":"data"},
    listSuiteRevisions: {"method":"GET","path":"/suites/{suiteId}/revisions","query":["page","per_page","cursor"],"replies":"page"},
    addSuiteCase: {"method":"POST","path":"/suites/{suiteId}/cases","query":[],"body":"fields","replies":"data"},
    runSuite: {"method":"POST","path":"/suites/{suiteId}/run","query":["wait"],"body":"fields","isKeyed":true,"replies":"data"},
    listSuiteRuns: {"method":"GET","path":"/suites/{suiteId}/runs","query":["page","per_page","cursor"],"replies":"page"},
    getSuiteRun: {"method":"GET","path":"/suite-runs/{runId}","query":["wait"],"replies":"data"},
    listSuiteRunCases: {"method":"GET","path":"/suite-runs/{runId}/cases","query":["passed","variant","caseId","page","per_page","cursor"],"replies":"page"},
    cancelSuiteRun: {"method":"POST","path":"/suite-runs/{runId}/cancel","query":["wait"],"replies":"data"},
    releaseWorkflow: {"method":"PUT","path":"/workflows/{workflowId}/release","query":[],"body":"fields","replies":"data"},
    getWorkflowRelease: {"method":"GET","path":"/workflows/{workflowId}/release","query":[],"replies":"data"},
    deleteWorkflowRelease: {"method":"DELETE","path":"/workflows/{workflowId}/release","query":[],"replies":"data"},
    releaseGate: {"method":"PUT","path":"/gates/{gateId}/release","query":[],"body":"fields","replies":"data"},
    getGateRelease: {"method":"GET","path":"/gates/{gateId}/release","query":[],"replies":"data"},
    deleteGateRelease: {"method":"DELETE","path":"/gates/{gateId}/release","query":[],"replies":"data"},
    releaseEnvelope: {"method":"PUT","path":"/envelopes/{envelopeId}/release","query":[],"body":"fields","replies":"data"},
    getEnvelopeRelease: {"method":"GET","path":"/envelopes/{envelopeId}/release","query":[],"replies":"data"},
    deleteEnvelopeRelease: {"method":"DELETE","path":"/envelopes/{envelopeId}/release","query":[],"replies":"data"},
    releaseSchema: {"method":"PUT","path":"/templates/schemas/{schemaId}/release","query":[],"body":"fields","replies":"data"},
    getSchemaRelease: {"method":"GET","path":"/templates/schemas/{schemaId}/release","query":[],"replies":"data"},
    deleteSchemaRelease: {"method":"DELETE","path":"/templates/schemas/{schemaId}/release","query":[],"replies":"data"},
    releasePrompt: {"method":"PUT","path":"/prompts/{promptId}/release","query":[],"body":"fields","replies":"data"},
    getPromptRelease: {"method":"GET","path":"/prompts/{promptId}/release","query":[],"replies":"data"},
    deletePromptRelease: {"method":"DELETE","path":"/prompts/{promptId}/release","query":[],"replies":"data"},
    releaseSuite: {"method":"PUT","path":"/suites/{suiteId}/release","query":[],"body":"fields","replies":"data"},
    getSuiteRelease: {"method":"GET","path":"/suites/{suiteId}/release","query":[],"replies":"data"},
    deleteSuiteRelease: {"method":"DELETE","path":"/suites/{suiteId}/release","query":[],"replies":"data"},
    releaseSuiteRun: {"method":"POST","path":"/suite-runs/{runId}/release","query":[],"replies":"data"},
    validateDefinitions: {"method":"POST","path":"/definitions/validate","query":[],"body":"fields","replies":"data"},
    applyDefinitions: {"method":"POST","path":"/definitions","query":[],"body":"fields","replies":"data"},
    executeWorkflow: {"method":"POST","path":"/workflows/{workflowId}/execute","query":["wait"],"body":"fields","isKeyed":true,"hasMinimal":true,"replies":"data"},
    executePrompt: {"method":"POST","path":"/prompts/{promptId}/execute","query":["wait"],"body":"fields","isKeyed":true,"hasMinimal":true,"replies":"data"},
    forkExecution: {"method":"POST","path":"/executions/{executionId}/fork","query":["wait"],"body":"fields","isKeyed":true,"hasMinimal":true,"replies":"data"},
    planFork: {"method":"POST","path":"/executions/{executionId}/fork/plan","query":[],"body":"fields","replies":"data"},
    listTasks: {"method":"GET","path":"/tasks","query":["kind","executionId","workflowId","label","mine","page","per_page","cursor"],"replies":"page"},
    getTask: {"method":"GET","path":"/tasks/{taskId}","query":[],"replies":"data"},
    getTaskDetails: {"method":"GET","path":"/tasks/{taskId}/details","query":[],"replies":"data"},
    tryCorrection: {"method":"POST","path":"/tasks/{taskId}/try","query":[],"body":"fields","replies":"data"},
    completeTask: {"method":"POST","path":"/tasks/{taskId}/complete","query":["wait"],"body":"fields","hasMinimal":true,"replies":"data"},
    getWorkflowExecution: {"method":"GET","path":"/workflows/{workflowId}/executions/{executionId}","query":["wait"],"hasMinimal":true,"replies":"data"},
    listWorkflowExecutions: {"method":"GET","path":"/workflows/{workflowId}/executions","query":["status","label","since","until","errorKind","forked","queued","q","page","per_page","cursor"],"replies":"page"},
    getWorkflowMetrics: {"method":"GET","path":"/workflows/{workflowId}/metrics","query":[],"replies":"data"},
    listExecutions: {"method":"GET","path":"/executions","query":["workflowId","status","label","since","until","errorKind","forked","queued","q","page","per_page","cursor"],"replies":"page"},
    getExecution: {"method":"GET","path":"/executions/{executionId}","query":["wait"],"hasMinimal":true,"replies":"data"},
    deleteExecution: {"method":"DELETE","path":"/executions/{executionId}","query":[],"replies":"data"},
    listAttempts: {"method":"GET","path":"/executions/{executionId}/attempts","query":["path","page","per_page","cursor"],"replies":"page"},
    listEvents: {"method":"GET","path":"/executions/{executionId}/events","query":["page","per_page","cursor"],"replies":"page"},
    getFinalResult: {"method":"GET","path":"/executions/{executionId}/result","query":[],"replies":"data"},
    getStepResult: {"method":"GET","path":"/executions/{executionId}/steps/{stepId}/result","query":[],"replies":"data"},
    getExecutionGraph: {"method":"GET","path":"/executions/{executionId}/graph","query":[],"replies":"data"},
    listLoopItems: {"method":"GET","path":"/executions/{executionId}/items","query":["path","status","item","page","per_page","cursor"],"replies":"page"},
    getOverview: {"method":"GET","path":"/overview","query":["period"],"replies":"data"},
    pauseExecution: {"method":"POST","path":"/executions/{executionId}/pause","query":["wait"],"hasMinimal":true,"replies":"data"},
    resumeExecution: {"method":"POST","path":"/executions/{executionId}/resume","query":["wait"],"body":"fields","hasMinimal":true,"replies":"data"},
    sendSignal: {"method":"POST","path":"/executions/{executionId}/signals/{name}","query":["wait"],"body":"whole","isKeyed":true,"hasMinimal":true,"replies":"data"},
    cancelExecution: {"method":"POST","path":"/executions/{executionId}/cancel","query":["wait"],"body":"fields","hasMinimal":true,"replies":"data"},
    bulkExecutions: {"method":"POST","path":"/executions/bulk","query":[],"body":"fields","replies":"data"},
    listUsage: {"method":"GET","path":"/usage","query":["groupBy","workflowId","since","until","page","per_page","cursor"],"replies":"page"},
    listConversations: {"method":"GET","path":"/workflows/{workflowId}/conversations","query":["page","per_page","cursor"],"replies":"page"},
    getConversation: {"method":"GET","path":"/workflows/{workflowId}/conversations/{key}","query":["before","turns"],"replies":"data"},
    forgetConversation: {"method":"DELETE","path":"/workflows/{workflowId}/conversations/{key}","query":[],"replies":"data"},
    emptyCache: {"method":"DELETE","path":"/workflows/{workflowId}/cache","query":[],"replies":"data"},
    listQueue: {"method":"GET","path":"/queue","query":["workflowId","page","per_page","cursor"],"replies":"page"},
    listTriggers: {"method":"GET","path":"/triggers","query":["workflowId","page","per_page","cursor"],"replies":"page"},
    pauseTrigger: {"method":"POST","path":"/workflows/{workflowId}/triggers/{triggerId}/pause","query":[],"replies":"data"},
    resumeTrigger: {"method":"POST","path":"/workflows/{workflowId}/triggers/{triggerId}/resume","query":[],"replies":"data"},
    deliverToHook: {"method":"POST","path":"/hooks/{name}","query":[],"body":"whole","isKeyed":true,"replies":"data"},
    completeChatThroughGate: {"method":"POST","path":"/gates/{gateId}/v1/chat/completions","query":[],"body":"fields","isKeyed":true,"replies":"file"},
    listGateModels: {"method":"GET","path":"/gates/{gateId}/v1/models","query":[],"replies":"file"},
    completeChatWithWorkflow: {"method":"POST","path":"/v1/chat/completions","query":[],"body":"fields","isKeyed":true,"replies":"file"},
    listWorkflowModels: {"method":"GET","path":"/v1/models","query":[],"replies":"file"},
    chat: {"method":"POST","path":"/chat","query":[],"body":"fields","replies":"data"},
    listTools: {"method":"GET","path":"/tools","query":["page","per_page","cursor"],"replies":"page"},
    callTool: {"method":"POST","path":"/tools/{server}/{tool}/call","query":[],"body":"fields","replies":"data"},
    pingToolServer: {"method":"POST","path":"/tools/{server}/ping","query":[],"replies":"data"},
    getIdentity: {"method":"GET","path":"/me","query":[],"replies":"data"},
    createKey: {"method":"POST","path":"/keys","query":[],"body":"fields","replies":"data"},
    listKeys: {"method":"GET","path":"/keys","query":["page","per_page","cursor"],"replies":"page"},
    revokeKey: {"method":"DELETE","path":"/keys/{keyId}","query":[],"replies":"data"},
    listAudit: {"method":"GET","path":"/audit","query":["page","per_page","cursor"],"replies":"page"},
    getHealth: {"method":"GET","path":"/health","query":[],"replies":"data"},
    getReadiness: {"method":"GET","path":"/ready","query":[],"replies":"data"},
    getStatus: {"method":"GET","path":"/status","query":[],"replies":"data"},
    getMetrics: {"method":"GET","path":"/metrics","query":[],"replies":"file"},
    watchEvents: {"method":"GET","path":"/events","query":["page","per_page","cursor"],"replies":"page"},
    createBackup: {"method":"POST","path":"/backups","query":[],"replies":"data"},
} as const;
export type paths = Record<string, never>;
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        ChatCompletion: {
            id: string;
            /** @constant */
            object: "chat.completion";
            created: number;
            model: string;
            choices: {
                index: number;
                message: {
                    /** @constant */
                    role: "assistant";
                    content: string | null;
                    refusal: null;
                    tool_calls?: ({
                        id: string;
                        /** @enum {string} */
                        type?: "function";
                        function: {
                            name: string;
                            arguments: string;
                        } & {
                            [key: string]: unknown;
                        };
                    } & {
                        [key: string]: unknown;
                    })[];
                };
                logprobs: null;
                /** @enum {string} */
                finish_reason: "stop" | "tool_calls";
            }[];
            /** @description Of the whole execution, with its repairs and judges. */
            usage: {
                prompt_tokens: number;
                completion_tokens: number;
                total_tokens: number;
                prompt_tokens_details?: {
                    cached_tokens: number;
                };
            };
        };
        ChatCompletionError: {
            error: {
                message: string;
                type: string;
                /** @description `gate_failed`, `awaiting_review`, `model_not_found`, a failure's kind, or an error code in lower case. */
                code: string;
                param: string | null;
                /** @description Why the gate failed. */
                hints?: string[];
                /** @description The console page where a person is needed. */
                url?: string;
                /** @description What the log has an internal error under. */
                error_id?: string;
            };
        };
        Envelope: {
            metadata: {
                id: string;
                name?: string;
                description?: string;
                /** @description Your own label. `POST` takes a new one as a new revision. */
                version?: string;
                /** @enum {string} */
                runtime?: "desktop" | "cli" | "server";
            } & {
                [key: string]: unknown;
            };
            sections: {
                [key: string]: {
                    /** @description A template. */
                    content: string;
                    metadata?: {
                        /**
                         * @description Hiding is presentation, and no place for secrets.
                         * @enum {string}
                         */
                        visibility?: "visible_to_user" | "hidden_from_user";
                        /**
                         * @description `medium` by default. The lowest is shortened first.
                         * @enum {string}
                         */
                        priority?: "low" | "medium" | "high";
                        /** @description Whether it may be shortened to fit; false by default. */
                        adaptable?: boolean;
                    } & {
                        [key: string]: unknown;
                    };
                };
            };
            adapters?: {
                desktop?: {
                    includeSections?: string[];
                    /** @enum {string} */
                    systemInjection?: "prepend" | "header" | "explicit";
                    /** @description In tokens. */
                    contextWindow?: number;
                };
                cli?: {
                    includeSections?: string[];
                    /** @enum {string} */
                    systemInjection?: "prepend" | "header" | "explicit";
                    /** @description In tokens. */
                    contextWindow?: number;
                };
                server?: {
                    includeSections?: string[];
                    /** @enum {string} */
                    systemInjection?: "prepend" | "header" | "explicit";
                    /** @description In tokens. */
                    contextWindow?: number;
                };
            };
        };
        Execution: {
            executionId: string;
            workflowId: string;
            revision: number;
            /** @enum {string} */
            status: "running" | "waiting" | "paused" | "completed" | "failed" | "cancelled";
            /** @description It waits for its turn, and no step has begun. */
            queued?: boolean;
            concurrencyKey?: string;
            trigger?: {
                id: string;
                /** @enum {string} */
                kind: "schedule" | "hook";
                /** Format: date-time */
                time: string;
            };
            /** @enum {string} */
            pauseReason?: "request" | "budget";
            /** @description What the budget lacks. */
            pauseMessage?: string;
            /**
             * @description The status that it will have once its undos and `finally` steps are over.
             * @enum {string}
             */
            closingAs?: "completed" | "failed" | "cancelled";
            /** @description Something that it did could not be undone. */
            undoFailed?: boolean;
            currentStep: string | null;
            progress: {
                completedSteps: number;
                totalSteps: number;
                percentage: number;
            };
            /** Format: date-time */
            startTime: string;
            /** Format: date-time */
            estimatedCompletion?: string;
            endTime: string | null;
            labels: {
                [key: string]: string;
            };
            error: {
                /** @enum {string} */
                kind: "rate_limit" | "unavailable" | "network" | "timeout" | "validation_error" | "tool_error" | "truncated" | "auth" | "bad_request" | "quota" | "refused" | "template_error" | "gate_failed" | "rejected" | "expired" | "child_failed" | "limit_exceeded" | "crashed" | "aborted";
                message: string;
                stepId?: string;
                /** @description Of a gate's last verdict. */
                hints?: string[];
            } | null;
            usage: {
                inputTokens: number;
                outputTokens: number;
                /** @description Those of the input that the provider had cached. */
                cachedTokens?: number;
                cost: number;
            };
            budget?: {
                maxTokens?: number;
                /** @description In the currency of the models' prices. */
                maxCost?: number;
                /**
                 * @description `pause` by default.
                 * @enum {string}
                 */
                onExceeded?: "pause" | "fail";
            };
            forkedFrom?: string;
            /** @description It is a fork in which a step was given its result. */
            hasEdits?: boolean;
            /** @description It is a run of this suite, or a part of one. */
            suiteId?: string;
            parentExecutionId?: string;
            /** @description The ids of its latest 1000 forks, oldest first. */
            forks?: string[];
            /** @description The revision of each definition that it uses, by id. A child shows its root's. */
            revisions: {
                workflows: {
                    [key: string]: number;
                };
                prompts: {
                    [key: string]: number;
                };
                gates: {
                    [key: string]: number;
                };
                envelopes: {
                    [key: string]: number;
                };
                schemas: {
                    [key: string]: number;
                };
            };
            inputs: {
                [key: string]: unknown;
            };
            stepResults: {
                [key: string]: {
                    /** @enum {string} */
                    status: "pending" | "running" | "waiting" | "completed" | "failed" | "skipped" | "cancelled";
                    /**
                     * @description It is `completed`, but a person or a gate step said no, or nobody answered.
                     * @enum {string}
                     */
                    outcome?: "rejected" | "expired";
                    /** @description The retry or repair that is under way or awaited: its cause, and when it is due or began. */
                    retry?: {
                        attempt: number;
                        /** @enum {string} */
                        reason: "error" | "repair";
                        error: {
                            /** @enum {string} */
                            kind: "rate_limit" | "unavailable" | "network" | "timeout" | "validation_error" | "tool_error" | "truncated" | "auth" | "bad_request" | "quota" | "refused" | "template_error" | "gate_failed" | "rejected" | "expired" | "child_failed" | "limit_exceeded" | "crashed" | "aborted";
                            message: string;
                        };
                        /** Format: date-time */
                        time: string;
                    };
                    /** @description A person replaced its result, after an escalation. */
                    corrected?: {
                        by: string;
                        comment?: string;
                    };
                    /** @description A loop's items, or its rounds so far. */
                    items?: {
                        total: number;
                        ended: number;
                        failed: number;
                    };
                    /**
                     * @description Why a step that is `running` is held.
                     * @enum {string}
                     */
                    waitingFor?: "rate_limit" | "breaker" | "queue" | "retry";
                    result: unknown;
                    /** @description Where to get a result that is too large to be here. */
                    resultUrl?: string;
                    duration: number;
                    timestamp: string | null;
                    attempts: number;
                    gateResults?: {
                        [key: string]: {
                            passed: boolean;
                            score: number;
                            message: string;
                            details: {
                                [key: string]: unknown;
                            };
                        };
                    };
                    usage?: {
                        inputTokens: number;
                        outputTokens: number;
                        /** @description Those of the input that the provider had cached. */
                        cachedTokens?: number;
                        cost: number;
                    };
                    error?: {
                        /** @enum {string} */
                        kind: "rate_limit" | "unavailable" | "network" | "timeout" | "validation_error" | "tool_error" | "truncated" | "auth" | "bad_request" | "quota" | "refused" | "template_error" | "gate_failed" | "rejected" | "expired" | "child_failed" | "limit_exceeded" | "crashed" | "aborted";
                        message: string;
                    };
                    /** @description A loop's failed items. */
                    errors?: {
                        index: number;
                        /** @enum {string} */
                        kind: "rate_limit" | "unavailable" | "network" | "timeout" | "validation_error" | "tool_error" | "truncated" | "auth" | "bad_request" | "quota" | "refused" | "template_error" | "gate_failed" | "rejected" | "expired" | "child_failed" | "limit_exceeded" | "crashed" | "aborted";
                        message: string;
                    }[];
                    /** @description A workflow step's child. */
                    executionId?: string;
                    /** @description Kept from the execution that this one is a fork of. */
                    copied?: boolean;
                    /** @description Its answer came from the cache, and no model was asked. */
                    cached?: boolean;
                    /** @description The root execution that got that answer. */
                    cachedFrom?: string;
                    /** @description The key of its conversation. */
                    conversation?: string;
                    /** @description Its result was given in a fork, unjudged. */
                    edited?: {
                        by: string;
                    };
                    /** @description Its undo, taken together with those of its items and of its child's steps. */
                    undo?: {
                        /**
                         * @description `unknown` if nobody knows whether anything still stands, and `skipped` after `undo: false`.
                         * @enum {string}
                         */
                        status: "pending" | "running" | "completed" | "failed" | "unknown" | "skipped";
                        error?: {
                            /** @enum {string} */
                            kind: "rate_limit" | "unavailable" | "network" | "timeout" | "validation_error" | "tool_error" | "truncated" | "auth" | "bad_request" | "quota" | "refused" | "template_error" | "gate_failed" | "rejected" | "expired" | "child_failed" | "limit_exceeded" | "crashed" | "aborted";
                            message: string;
                        };
                    };
                };
            };
            finalResult: unknown;
            /** @description Where to get a result that is too large to be here. */
            resultUrl?: string;
            templateResponse?: {
                schemaId: string;
                revision: number;
                /** @description The schema's `version`, else its revision. */
                schemaVersion: string;
                /** Format: date-time */
                generated: string;
                template: {
                    [key: string]: string;
                };
                /** @description The value of each placeholder. */
                placeholders: {
                    [key: string]: unknown;
                };
                /** @description The template, filled. */
                hydrated?: {
                    [key: string]: unknown;
                };
                metadata?: {
                    tokenCount: number;
                    fieldValidation: {
                        [key: string]: {
                            valid: boolean;
                            errors?: string[];
                            length?: number;
                            /** @enum {string} */
                            range?: "within_bounds" | "out_of_bounds";
                            count?: number;
                            /** @description Whether every declared property is there. */
                            complete?: boolean;
                        };
                    };
                };
            };
            /** @description Those that are open. */
            tasks: {
                taskId: string;
                /** @enum {string} */
                kind: "approval" | "confirmation" | "escalation" | "prompt";
                /** @description The root execution's. */
                executionId: string;
                workflowId: string;
                stepId: string;
                /** @description The step's id, with the child workflows and loop items that lead to it: `each/3`. */
                path: string;
                /** @description Of the item or round, inside a loop. */
                index?: number;
                /** @description The console page that answers it. */
                url: string;
                /** Format: date-time */
                createdAt: string;
                /** Format: date-time */
                expiresAt?: string;
                message?: string;
                /** @description What an approval's `data` must fit. */
                schema?: {
                    [key: string]: unknown;
                };
                approvers?: string[];
                /** @description The model's call that approving makes. */
                toolCall?: {
                    /** @description `server/tool`, or a lent workflow's name. */
                    tool: string;
                    arguments: {
                        [key: string]: unknown;
                    };
                };
                /** @description What a tool call's `arguments` must fit. */
                argumentsSchema?: {
                    [key: string]: unknown;
                };
                /** @description Those that an answer cannot change. */
                fixedArguments?: string[];
                /** @description The call was approved before, and was cut off. */
                mayHaveBeenMade?: boolean;
                /** @description The step to confirm. */
                step?: {
                    id: string;
                    type: string;
                };
                /** @description The conversation to answer. */
                messages?: {
                    /** @enum {string} */
                    role: "system" | "user" | "assistant" | "tool";
                    content: string;
                    /** @description Of a user's or a tool's message: images, PDFs or text, as data URLs. */
                    attachments?: string[];
                    /** @description Of an assistant's message. */
                    toolCalls?: {
                        id: string;
                        name: string;
                        arguments: unknown;
                        /** @description Must go back to the provider with the result, as Gemini's `thoughtSignature` must. */
                        providerData?: {
                            [key: string]: unknown;
                        };
                    }[];
                    /** @description Of a tool's message: the call that it answers. */
                    toolCallId?: string;
                    isError?: boolean;
                    /** @description Of an assistant's message: the model that wrote it, which alone gets its reasoning back. */
                    origin?: {
                        model: string;
                        /** @description In the provider's own form. It may be signed, so leave it as it is. */
                        reasoning?: {
                            [key: string]: unknown;
                        };
                    };
                }[];
                /** @description The files of its messages, as data URLs. */
                attachments?: string[];
                /** @description What `result` must fit. */
                jsonSchema?: {
                    [key: string]: unknown;
                };
                hints?: string[];
                /** @description The result of `correctableStepId`, which a correction replaces. */
                result?: unknown;
                /** @description One for each of the step's gates, in order. */
                evaluations?: {
                    gateId: string;
                    revision: number;
                    evaluationId: string;
                    passed: boolean;
                    overallScore: number;
                    /** Format: date-time */
                    timestamp: string;
                    passThreshold?: number;
                    requirements: {
                        requirementId: string;
                        passed: boolean;
                        score: number;
                        message: string;
                        weight: number;
                        required: boolean;
                        /** @description The figures behind the verdict; they depend on the requirement's type. */
                        details: {
                            [key: string]: unknown;
                        };
                    }[];
                    hints: string[];
                    nextActions: string[];
                    usage?: {
                        inputTokens: number;
                        outputTokens: number;
                        /** @description Those of the input that the provider had cached. */
                        cachedTokens?: number;
                        cost: number;
                    };
                }[];
                /** @description What the first gate that escalated has judged. */
                content?: unknown;
                evaluation?: {
                    gateId: string;
                    revision: number;
                    evaluationId: string;
                    passed: boolean;
                    overallScore: number;
                    /** Format: date-time */
                    timestamp: string;
                    passThreshold?: number;
                    requirements: {
                        requirementId: string;
                        passed: boolean;
                        score: number;
                        message: string;
                        weight: number;
                        required: boolean;
                        /** @description The figures behind the verdict; they depend on the requirement's type. */
                        details: {
                            [key: string]: unknown;
                        };
                    }[];
                    hints: string[];
                    nextActions: string[];
                    usage?: {
                        inputTokens: number;
                        outputTokens: number;
                        /** @description Those of the input that the provider had cached. */
                        cachedTokens?: number;
                        cost: number;
                    };
                };
                /** @description Its long parts are left out of a reply that has too many. Read the task on its own. */
                abridged?: boolean;
                /** @description The step whose result a `result` would replace. */
                correctableStepId?: string;
            }[];
            /** @description The names that steps wait for, up to 100. */
            signals?: string[];
        };
        ExecutionSummary: {
            executionId: string;
            workflowId: string;
            revision: number;
            /** @enum {string} */
            status: "running" | "waiting" | "paused" | "completed" | "failed" | "cancelled";
            /** @description It waits for its turn, and no step has begun. */
            queued?: boolean;
            concurrencyKey?: string;
            trigger?: {
                id: string;
                /** @enum {string} */
                kind: "schedule" | "hook";
                /** Format: date-time */
                time: string;
            };
            /** @enum {string} */
            pauseReason?: "request" | "budget";
            /** @description What the budget lacks. */
            pauseMessage?: string;
            /**
             * @description The status that it will have once its undos and `finally` steps are over.
             * @enum {string}
             */
            closingAs?: "completed" | "failed" | "cancelled";
            /** @description Something that it did could not be undone. */
            undoFailed?: boolean;
            currentStep: string | null;
            progress: {
                completedSteps: number;
                totalSteps: number;
                percentage: number;
            };
            /** Format: date-time */
            startTime: string;
            /** Format: date-time */
            estimatedCompletion?: string;
            endTime: string | null;
            labels: {
                [key: string]: string;
            };
            error: {
                /** @enum {string} */
                kind: "rate_limit" | "unavailable" | "network" | "timeout" | "validation_error" | "tool_error" | "truncated" | "auth" | "bad_request" | "quota" | "refused" | "template_error" | "gate_failed" | "rejected" | "expired" | "child_failed" | "limit_exceeded" | "crashed" | "aborted";
                message: string;
                stepId?: string;
                /** @description Of a gate's last verdict. */
                hints?: string[];
            } | null;
            usage: {
                inputTokens: number;
                outputTokens: number;
                /** @description Those of the input that the provider had cached. */
                cachedTokens?: number;
                cost: number;
            };
            budget?: {
                maxTokens?: number;
                /** @description In the currency of the models' prices. */
                maxCost?: number;
                /**
                 * @description `pause` by default.
                 * @enum {string}
                 */
                onExceeded?: "pause" | "fail";
            };
            forkedFrom?: string;
            /** @description It is a fork in which a step was given its result. */
            hasEdits?: boolean;
            /** @description It is a run of this suite, or a part of one. */
            suiteId?: string;
            parentExecutionId?: string;
        };
        Gate: {
            id: string;
            name?: string;
            description?: string;
            /** @description Your own label. `POST` takes a new one as a new revision. */
            version?: string;
            /** @description A label of your own. */
            type?: string;
            requirements: ({
                /** @constant */
                type: "content_length";
                criteria?: {
                    minLength?: number;
                    maxLength?: number;
                    /**
                     * @description `chars` by default.
                     * @enum {string}
                     */
                    unit?: "chars" | "words" | "tokens";
                };
                id?: string;
                /** @description 1 by default. */
                weight?: number;
                /** @description Whether the gate fails with it, whatever the overall score. */
                required?: boolean;
                /** @description Replaces the built-in hint: a template over `content`, `json` and `metadata`. */
                hint?: string;
            } | {
                /** @constant */
                type: "keyword_presence";
                criteria: {
                    /** @description Words or phrases. */
                    keywords: string[];
                    /** @description All of them by default. */
                    minMatches?: number;
                    caseSensitive?: boolean;
                    /**
                     * @description `stem` by default.
                     * @enum {string}
                     */
                    match?: "stem" | "word" | "substring";
                };
                id?: string;
                /** @description 1 by default. */
                weight?: number;
                /** @description Whether the gate fails with it, whatever the overall score. */
                required?: boolean;
                /** @description Replaces the built-in hint: a template over `content`, `json` and `metadata`. */
                hint?: string;
            } | {
                /** @constant */
                type: "format_validation";
                criteria?: {
                    /** @description Any by default. */
                    allowedFormats?: ("markdown" | "plaintext" | "json" | "yaml")[];
                    structureRules?: ("has_paragraphs" | "has_headings" | "has_lists" | "has_code_blocks" | "has_tables" | "has_links" | "proper_headings")[];
                    /** @description Whether JSON or YAML in one code fence counts. */
                    allowFence?: boolean;
                };
                id?: string;
                /** @description 1 by default. */
                weight?: number;
                /** @description Whether the gate fails with it, whatever the overall score. */
                required?: boolean;
                /** @description Replaces the built-in hint: a template over `content`, `json` and `metadata`. */
                hint?: string;
            } | {
                /** @constant */
                type: "section_validation";
                criteria: {
                    /** @description Heading texts, in any case. */
                    sections: string[];
                    ordered?: boolean;
                };
                id?: string;
                /** @description 1 by default. */
                weight?: number;
                /** @description Whether the gate fails with it, whatever the overall score. */
                required?: boolean;
                /** @description Replaces the built-in hint: a template over `content`, `json` and `metadata`. */
                hint?: string;
            } | {
                /** @constant */
                type: "custom";
                criteria: {
                    /** @description A condition over `content`, `json` and `metadata`. */
                    expression: string;
                    /** @description What to say when it fails: a template over the same. */
                    message?: string;
                };
                id?: string;
                /** @description 1 by default. */
                weight?: number;
                /** @description Whether the gate fails with it, whatever the overall score. */
                required?: boolean;
                /** @description Replaces the built-in hint: a template over `content`, `json` and `metadata`. */
                hint?: string;
            } | {
                /** @constant */
                type: "pattern";
                criteria?: {
                    /** @description In RE2 syntax. */
                    mustMatch?: string[];
                    /** @description In RE2 syntax. */
                    mustNotMatch?: string[];
                    flags?: string;
                };
                id?: string;
                /** @description 1 by default. */
                weight?: number;
                /** @description Whether the gate fails with it, whatever the overall score. */
                required?: boolean;
                /** @description Replaces the built-in hint: a template over `content`, `json` and `metadata`. */
                hint?: string;
            } | {
                /** @constant */
                type: "forbidden_terms";
                criteria: {
                    /** @description Literal words or phrases. */
                    terms: string[];
                    caseSensitive?: boolean;
                    /**
                     * @description `word` by default.
                     * @enum {string}
                     */
                    match?: "stem" | "word" | "substring";
                };
                id?: string;
                /** @description 1 by default. */
                weight?: number;
                /** @description Whether the gate fails with it, whatever the overall score. */
                required?: boolean;
                /** @description Replaces the built-in hint: a template over `content`, `json` and `metadata`. */
                hint?: string;
            } | {
                /** @constant */
                type: "count";
                criteria?: {
                    /** @enum {string} */
                    of?: "sentences" | "paragraphs" | "lines" | "list_items" | "headings" | "code_blocks" | "links";
                    /** @description A whole word or phrase, in any case. */
                    term?: string;
                    /** @description In RE2 syntax. */
                    pattern?: string;
                    flags?: string;
                    min?: number;
                    max?: number;
                    /** @description What the hint calls the things, such as `placeholders`. */
                    name?: string;
                };
                id?: string;
                /** @description 1 by default. */
                weight?: number;
                /** @description Whether the gate fails with it, whatever the overall score. */
                required?: boolean;
                /** @description Replaces the built-in hint: a template over `content`, `json` and `metadata`. */
                hint?: string;
            } | {
                /** @constant */
                type: "language";
                criteria: {
                    /** @description ISO 639-1 codes, such as `de`. */
                    allowed: string[];
                };
                id?: string;
                /** @description 1 by default. */
                weight?: number;
                /** @description Whether the gate fails with it, whatever the overall score. */
                required?: boolean;
                /** @description Replaces the built-in hint: a template over `content`, `json` and `metadata`. */
                hint?: string;
            } | {
                /** @constant */
                type: "json_schema";
                criteria?: {
                    /** @description A JSON Schema. */
                    schema?: {
                        [key: string]: unknown;
                    };
                    /** @description A response schema. */
                    schemaId?: string;
                };
                id?: string;
                /** @description 1 by default. */
                weight?: number;
                /** @description Whether the gate fails with it, whatever the overall score. */
                required?: boolean;
                /** @description Replaces the built-in hint: a template over `content`, `json` and `metadata`. */
                hint?: string;
            } | {
                /** @constant */
                type: "sensitive_data";
                criteria?: {
                    /** @description All but `us_ssn` and `ip_address` by default. */
                    kinds?: ("email" | "phone" | "credit_card" | "iban" | "api_key" | "private_key" | "us_ssn" | "ip_address")[];
                    /** @description Values that may appear. */
                    allow?: string[];
                };
                id?: string;
                /** @description 1 by default. */
                weight?: number;
                /** @description Whether the gate fails with it, whatever the overall score. */
                required?: boolean;
                /** @description Replaces the built-in hint: a template over `content`, `json` and `metadata`. */
                hint?: string;
            } | {
                /** @constant */
                type: "grounded";
                criteria?: {
                    /** @description A text, an object or a list of those, with templates over `metadata`. By default `metadata.source`. */
                    sources?: unknown;
                    /** @description By default all but `quotations`. */
                    kinds?: ("numbers" | "quotations" | "citations" | "links")[];
                    /** @description What may appear without a source. */
                    allow?: (string | number)[];
                    /** @description Whether each sentence must cite a source. It adds `citations` to `kinds`. */
                    mustCite?: boolean;
                };
                id?: string;
                /** @description 1 by default. */
                weight?: number;
                /** @description Whether the gate fails with it, whatever the overall score. */
                required?: boolean;
                /** @description Replaces the built-in hint: a template over `content`, `json` and `metadata`. */
                hint?: string;
            } | {
                /** @constant */
                type: "llm_judge";
                criteria: {
                    /** @description What the judge looks for: a template over `metadata`. */
                    rubric: string;
                    /** @description A value template: a data URL or a list of them. PNG, JPEG, GIF, WebP, PDF or text. */
                    attachments?: string | unknown[];
                    model?: string;
                    minScore?: number;
                };
                id?: string;
                /** @description 1 by default. */
                weight?: number;
                /** @description Whether the gate fails with it, whatever the overall score. */
                required?: boolean;
                /** @description Replaces the built-in hint: a template over `content`, `json` and `metadata`. */
                hint?: string;
            } | {
                /** @constant */
                type: "http";
                criteria: {
                    service: string;
                    /** @enum {string} */
                    method?: "GET" | "HEAD" | "POST" | "PUT" | "PATCH" | "DELETE";
                    /** @description A template. What it fills in is percent-encoded. */
                    path?: string;
                    /** @description an object */
                    query?: {
                        [key: string]: unknown;
                    } | string;
                    /** @description an object */
                    headers?: {
                        [key: string]: unknown;
                    } | string;
                    /** @description How `body` is sent. By default the service's `content-type` header, else JSON. */
                    contentType?: string;
                    /** @description A value template, sent as `contentType` says. */
                    body?: unknown;
                    /** @description A template, in place of the call's own key. */
                    idempotencyKey?: string;
                    /** @description Besides 2xx. */
                    acceptStatus?: number[];
                    /** @description For one attempt; 120000 by default. */
                    timeout?: number;
                    /** @description A condition that decides in place of the reply. It also sees `result` and `response`. */
                    expression?: string;
                };
                id?: string;
                /** @description 1 by default. */
                weight?: number;
                /** @description Whether the gate fails with it, whatever the overall score. */
                required?: boolean;
                /** @description Replaces the built-in hint: a template over `content`, `json` and `metadata`. */
                hint?: string;
            } | {
                /** @constant */
                type: "tool";
                criteria: {
                    server: string;
                    tool: string;
                    /** @description an object */
                    arguments?: {
                        [key: string]: unknown;
                    } | string;
                    /** @description For one attempt; 120000 by default. */
                    timeout?: number;
                    /** @description A condition that decides in place of the reply. It also sees `result` and `response`. */
                    expression?: string;
                };
                id?: string;
                /** @description 1 by default. */
                weight?: number;
                /** @description Whether the gate fails with it, whatever the overall score. */
                required?: boolean;
                /** @description Replaces the built-in hint: a template over `content`, `json` and `metadata`. */
                hint?: string;
            })[];
            passThreshold?: number;
            /**
             * @description `stop` by default.
             * @enum {string}
             */
            failureAction?: "stop" | "retry" | "escalate" | "warn";
            retryPolicy?: {
                /** @description Repairs; 2 by default. */
                maxRetries?: number;
                /** @description Before each repair; 0 by default. */
                retryDelay?: number;
            };
            /**
             * @description When no repair is left; `stop` by default.
             * @enum {string}
             */
            onExhausted?: "stop" | "escalate";
            /** @description Your own data. */
            metadata?: {
                [key: string]: unknown;
            };
        };
        InnerStep: {
            /** @constant */
            type: "approval";
            config?: {
                /** @description A template. */
                message?: string;
                /** @description A JSON Schema for the answer's `data`. */
                schema?: {
                    [key: string]: unknown;
                };
                /** @description The actors who may answer. */
                approvers?: string[];
                /** @description How long to wait, by the wall clock; for ever by default. */
                expiresIn?: number;
                /**
                 * @description `fail` by default.
                 * @enum {string}
                 */
                onReject?: "fail" | "continue";
                /**
                 * @description `fail` by default.
                 * @enum {string}
                 */
                onExpire?: "fail" | "continue";
            };
            name?: string;
            description?: string;
            /** @description A condition. The step is skipped when it is false. */
            when?: string;
            /** @description Attempts after the first. */
            retries?: number;
            /** @description Gates that judge the result before anything else gets it. */
            gates?: (string | {
                /** @description The gate. */
                gateId: string;
                /** @description What to judge: a value template. */
                content?: unknown;
                /** @description For the gate's own templates: a value template. */
                metadata?: {
                    [key: string]: unknown;
                } | string;
            })[];
            /** @description For a prompt step: reuse an answer that passed the same gates for the same request. */
            cache?: {
                /** @description How old an answer may be. */
                ttl: number;
            };
            /**
             * @description `fail` by default.
             * @enum {string}
             */
            onError?: "fail" | "continue";
            undo?: components["schemas"]["Undo"];
        } | {
            /** @constant */
            type: "fail";
            config?: {
                /** @description A template. */
                message?: string;
            };
            name?: string;
            description?: string;
            /** @description A condition. The step is skipped when it is false. */
            when?: string;
            /** @description Attempts after the first. */
            retries?: number;
            /** @description Gates that judge the result before anything else gets it. */
            gates?: (string | {
                /** @description The gate. */
                gateId: string;
                /** @description What to judge: a value template. */
                content?: unknown;
                /** @description For the gate's own templates: a value template. */
                metadata?: {
                    [key: string]: unknown;
                } | string;
            })[];
            /** @description For a prompt step: reuse an answer that passed the same gates for the same request. */
            cache?: {
                /** @description How old an answer may be. */
                ttl: number;
            };
            /**
             * @description `fail` by default.
             * @enum {string}
             */
            onError?: "fail" | "continue";
            undo?: components["schemas"]["Undo"];
        } | {
            /** @constant */
            type: "for_each";
            config: {
                /** @description a list */
                items: unknown[] | string;
                step: components["schemas"]["InnerStep"];
                as?: string;
                /** @description 8 by default. */
                concurrency?: number;
                /** @description 0 by default. */
                maxFailures?: number;
            };
            name?: string;
            description?: string;
            /** @description A condition. The step is skipped when it is false. */
            when?: string;
            /** @description Attempts after the first. */
            retries?: number;
            /** @description Gates that judge the result before anything else gets it. */
            gates?: (string | {
                /** @description The gate. */
                gateId: string;
                /** @description What to judge: a value template. */
                content?: unknown;
                /** @description For the gate's own templates: a value template. */
                metadata?: {
                    [key: string]: unknown;
                } | string;
            })[];
            /** @description For a prompt step: reuse an answer that passed the same gates for the same request. */
            cache?: {
                /** @description How old an answer may be. */
                ttl: number;
            };
            /**
             * @description `fail` by default.
             * @enum {string}
             */
            onError?: "fail" | "continue";
            undo?: components["schemas"]["Undo"];
        } | {
            /** @constant */
            type: "gate";
            config: {
                /** @description The gate. */
                gateId: string;
                /** @description What to judge: a value template. */
                content?: unknown;
                /** @description For the gate's own templates: a value template. */
                metadata?: {
                    [key: string]: unknown;
                } | string;
                /** @description a number from 0 to 1 */
                passThreshold?: number | string;
                /** @description By default the prompt steps that `previous` is made of. */
                repair?: string[];
                /** @description For one attempt; 120000 by default. */
                timeout?: number;
            };
            name?: string;
            description?: string;
            /** @description A condition. The step is skipped when it is false. */
            when?: string;
            /** @description Attempts after the first. */
            retries?: number;
            /** @description Gates that judge the result before anything else gets it. */
            gates?: (string | {
                /** @description The gate. */
                gateId: string;
                /** @description What to judge: a value template. */
                content?: unknown;
                /** @description For the gate's own templates: a value template. */
                metadata?: {
                    [key: string]: unknown;
                } | string;
            })[];
            /** @description For a prompt step: reuse an answer that passed the same gates for the same request. */
            cache?: {
                /** @description How old an answer may be. */
                ttl: number;
            };
            /**
             * @description `fail` by default.
             * @enum {string}
             */
            onError?: "fail" | "continue";
            undo?: components["schemas"]["Undo"];
        } | {
            /** @constant */
            type: "http";
            config: {
                service: string;
                /** @enum {string} */
                method?: "GET" | "HEAD" | "POST" | "PUT" | "PATCH" | "DELETE";
                /** @description A template. What it fills in is percent-encoded. */
                path?: string;
                /** @description an object */
                query?: {
                    [key: string]: unknown;
                } | string;
                /** @description an object */
                headers?: {
                    [key: string]: unknown;
                } | string;
                /** @description How `body` is sent. By default the service's `content-type` header, else JSON. */
                contentType?: string;
                /** @description A value template, sent as `contentType` says. */
                body?: unknown;
                /** @description A template, in place of the call's own key. */
                idempotencyKey?: string;
                /** @description Besides 2xx. */
                acceptStatus?: number[];
                /** @description For one attempt; 120000 by default. */
                timeout?: number;
            };
            name?: string;
            description?: string;
            /** @description A condition. The step is skipped when it is false. */
            when?: string;
            /** @description Attempts after the first. */
            retries?: number;
            /** @description Gates that judge the result before anything else gets it. */
            gates?: (string | {
                /** @description The gate. */
                gateId: string;
                /** @description What to judge: a value template. */
                content?: unknown;
                /** @description For the gate's own templates: a value template. */
                metadata?: {
                    [key: string]: unknown;
                } | string;
            })[];
            /** @description For a prompt step: reuse an answer that passed the same gates for the same request. */
            cache?: {
                /** @description How old an answer may be. */
                ttl: number;
            };
            /**
             * @description `fail` by default.
             * @enum {string}
             */
            onError?: "fail" | "continue";
            undo?: components["schemas"]["Undo"];
        } | {
            /** @constant */
            type: "prompt";
            config?: {
                /** @description A registered prompt, in place of `prompt`. */
                promptId?: string;
                /** @description A template. */
                prompt?: string;
                /** @description A template. */
                system?: string;
                /** @description A value template: a list of `{ role, content }`, sent before `prompt`. */
                messages?: unknown;
                /** @description A value template: a data URL or a list of them. PNG, JPEG, GIF, WebP, PDF or text. */
                attachments?: string | unknown[];
                /** @description This step's own variables: value templates. */
                inputs?: {
                    [key: string]: unknown;
                };
                /** @description One model, or a list to fall back through. */
                model?: string | string[];
                temperature?: number;
                maxTokens?: number;
                /** @enum {string} */
                reasoningEffort?: "none" | "minimal" | "low" | "medium" | "high";
                topP?: number;
                /** @description The answer ends before these. */
                stop?: string | string[];
                seed?: number;
                /** @description An envelope, which gets the rendered prompt as `prompt`. */
                envelopeId?: string;
                /** @description The id of a response schema, or a JSON Schema. */
                responseSchema?: string | {
                    [key: string]: unknown;
                };
                /** @description Send the ancestors' prompts and answers first. */
                history?: boolean;
                /** @description A template for a key. The turns kept under it are sent first. */
                conversation?: string;
                /** @description How many of those turns at most; 20 by default. */
                maxTurns?: number;
                /** @description What the model may call: each `server` or `server/tool`, or an object that guards one or lends a workflow. */
                tools?: (string | {
                    tool?: string;
                    /** @description A workflow to lend, in place of `tool`. */
                    workflowId?: string;
                    /** @description an object of arguments that the model cannot see or set */
                    arguments?: {
                        [key: string]: unknown;
                    } | string;
                    /** @description Gates that judge a call's arguments before it is made. */
                    gates?: (string | {
                        /** @description The gate. */
                        gateId: string;
                        /** @description What to judge: a value template. */
                        content?: unknown;
                        /** @description For the gate's own templates: a value template. */
                        metadata?: {
                            [key: string]: unknown;
                        } | string;
                    })[];
                    /** @description For the gate's own templates: a value template. */
                    metadata?: {
                        [key: string]: unknown;
                    } | string;
                    /** @description A person approves a call first. */
                    approval?: boolean | {
                        /** @description A condition. Without it, every call waits for a person. */
                        when?: string;
                        /** @description A template. */
                        message?: string;
                        /** @description The actors who may answer. */
                        approvers?: string[];
                        /** @description How long to wait, by the wall clock; for ever by default. */
                        expiresIn?: number;
                    };
                })[];
                /** @description 10 by default. */
                maxToolRounds?: number;
                /** @description For one attempt; 120000 by default. */
                timeout?: number;
            };
            name?: string;
            description?: string;
            /** @description A condition. The step is skipped when it is false. */
            when?: string;
            /** @description Attempts after the first. */
            retries?: number;
            /** @description Gates that judge the result before anything else gets it. */
            gates?: (string | {
                /** @description The gate. */
                gateId: string;
                /** @description What to judge: a value template. */
                content?: unknown;
                /** @description For the gate's own templates: a value template. */
                metadata?: {
                    [key: string]: unknown;
                } | string;
            })[];
            /** @description For a prompt step: reuse an answer that passed the same gates for the same request. */
            cache?: {
                /** @description How old an answer may be. */
                ttl: number;
            };
            /**
             * @description `fail` by default.
             * @enum {string}
             */
            onError?: "fail" | "continue";
            undo?: components["schemas"]["Undo"];
        } | {
            /** @constant */
            type: "repeat";
            config: {
                step: components["schemas"]["InnerStep"];
                /** @description A condition that also sees `result`. */
                until: string;
                /** @description 10 by default. */
                maxIterations?: number;
                /** @description Between rounds. */
                delay?: number;
            };
            name?: string;
            description?: string;
            /** @description A condition. The step is skipped when it is false. */
            when?: string;
            /** @description Attempts after the first. */
            retries?: number;
            /** @description Gates that judge the result before anything else gets it. */
            gates?: (string | {
                /** @description The gate. */
                gateId: string;
                /** @description What to judge: a value template. */
                content?: unknown;
                /** @description For the gate's own templates: a value template. */
                metadata?: {
                    [key: string]: unknown;
                } | string;
            })[];
            /** @description For a prompt step: reuse an answer that passed the same gates for the same request. */
            cache?: {
                /** @description How old an answer may be. */
                ttl: number;
            };
            /**
             * @description `fail` by default.
             * @enum {string}
             */
            onError?: "fail" | "continue";
            undo?: components["schemas"]["Undo"];
        } | {
            /** @constant */
            type: "signal";
            config?: {
                /** @description A template; the step's id by default. */
                name?: string;
                /** @description How long to wait, by the wall clock; for ever by default. */
                expiresIn?: number;
            };
            name?: string;
            description?: string;
            /** @description A condition. The step is skipped when it is false. */
            when?: string;
            /** @description Attempts after the first. */
            retries?: number;
            /** @description Gates that judge the result before anything else gets it. */
            gates?: (string | {
                /** @description The gate. */
                gateId: string;
                /** @description What to judge: a value template. */
                content?: unknown;
                /** @description For the gate's own templates: a value template. */
                metadata?: {
                    [key: string]: unknown;
                } | string;
            })[];
            /** @description For a prompt step: reuse an answer that passed the same gates for the same request. */
            cache?: {
                /** @description How old an answer may be. */
                ttl: number;
            };
            /**
             * @description `fail` by default.
             * @enum {string}
             */
            onError?: "fail" | "continue";
            undo?: components["schemas"]["Undo"];
        } | {
            /** @constant */
            type: "tool";
            config: {
                server: string;
                tool: string;
                /** @description an object */
                arguments?: {
                    [key: string]: unknown;
                } | string;
                /** @description For one attempt; 120000 by default. */
                timeout?: number;
            };
            name?: string;
            description?: string;
            /** @description A condition. The step is skipped when it is false. */
            when?: string;
            /** @description Attempts after the first. */
            retries?: number;
            /** @description Gates that judge the result before anything else gets it. */
            gates?: (string | {
                /** @description The gate. */
                gateId: string;
                /** @description What to judge: a value template. */
                content?: unknown;
                /** @description For the gate's own templates: a value template. */
                metadata?: {
                    [key: string]: unknown;
                } | string;
            })[];
            /** @description For a prompt step: reuse an answer that passed the same gates for the same request. */
            cache?: {
                /** @description How old an answer may be. */
                ttl: number;
            };
            /**
             * @description `fail` by default.
             * @enum {string}
             */
            onError?: "fail" | "continue";
            undo?: components["schemas"]["Undo"];
        } | {
            /** @constant */
            type: "transform";
            config: {
                /** @description A value template. */
                value: unknown;
            };
            name?: string;
            description?: string;
            /** @description A condition. The step is skipped when it is false. */
            when?: string;
            /** @description Attempts after the first. */
            retries?: number;
            /** @description Gates that judge the result before anything else gets it. */
            gates?: (string | {
                /** @description The gate. */
                gateId: string;
                /** @description What to judge: a value template. */
                content?: unknown;
                /** @description For the gate's own templates: a value template. */
                metadata?: {
                    [key: string]: unknown;
                } | string;
            })[];
            /** @description For a prompt step: reuse an answer that passed the same gates for the same request. */
            cache?: {
                /** @description How old an answer may be. */
                ttl: number;
            };
            /**
             * @description `fail` by default.
             * @enum {string}
             */
            onError?: "fail" | "continue";
            undo?: components["schemas"]["Undo"];
        } | {
            /** @constant */
            type: "wait";
            config: {
                /** @description a number of milliseconds */
                duration: number | string;
            };
            name?: string;
            description?: string;
            /** @description A condition. The step is skipped when it is false. */
            when?: string;
            /** @description Attempts after the first. */
            retries?: number;
            /** @description Gates that judge the result before anything else gets it. */
            gates?: (string | {
                /** @description The gate. */
                gateId: string;
                /** @description What to judge: a value template. */
                content?: unknown;
                /** @description For the gate's own templates: a value template. */
                metadata?: {
                    [key: string]: unknown;
                } | string;
            })[];
            /** @description For a prompt step: reuse an answer that passed the same gates for the same request. */
            cache?: {
                /** @description How old an answer may be. */
                ttl: number;
            };
            /**
             * @description `fail` by default.
             * @enum {string}
             */
            onError?: "fail" | "continue";
            undo?: components["schemas"]["Undo"];
        } | {
            /** @constant */
            type: "workflow";
            config: {
                /** @description The child workflow. */
                workflowId: string;
                /** @description an object */
                inputs?: {
                    [key: string]: unknown;
                } | string;
            };
            name?: string;
            description?: string;
            /** @description A condition. The step is skipped when it is false. */
            when?: string;
            /** @description Attempts after the first. */
            retries?: number;
            /** @description Gates that judge the result before anything else gets it. */
            gates?: (string | {
                /** @description The gate. */
                gateId: string;
                /** @description What to judge: a value template. */
                content?: unknown;
                /** @description For the gate's own templates: a value template. */
                metadata?: {
                    [key: string]: unknown;
                } | string;
            })[];
            /** @description For a prompt step: reuse an answer that passed the same gates for the same request. */
            cache?: {
                /** @description How old an answer may be. */
                ttl: number;
            };
            /**
             * @description `fail` by default.
             * @enum {string}
             */
            onError?: "fail" | "continue";
            undo?: components["schemas"]["Undo"];
        };
        Pagination: {
            page: number;
            per_page: number;
            total: number;
            total_pages: number;
            has_next: boolean;
            has_prev: boolean;
            next_cursor?: string;
        };
        Prompt: {
            id: string;
            name?: string;
            description?: string;
            /** @description Your own label. `POST` takes a new one as a new revision. */
            version?: string;
            template: string;
            /** @description A template for the system message. */
            system?: string;
            arguments?: {
                name: string;
                /** @enum {string} */
                type?: "string" | "number" | "integer" | "boolean" | "array" | "object";
                description?: string;
                /** @description False by default: a missing argument is then null. */
                required?: boolean;
                default?: unknown;
            }[];
            /** @description One model, or a list to fall back through. */
            model?: string | string[];
            temperature?: number;
            maxTokens?: number;
            /** @enum {string} */
            reasoningEffort?: "none" | "minimal" | "low" | "medium" | "high";
            topP?: number;
            /** @description The answer ends before these. */
            stop?: string | string[];
            seed?: number;
            /** @description An envelope, which gets the rendered template as `prompt`. */
            envelopeId?: string;
            /** @description The id of a response schema, or a JSON Schema. */
            responseSchema?: string | {
                [key: string]: unknown;
            };
            /** @description Gates that judge the result before anything else gets it. */
            gates?: (string | {
                /** @description The gate. */
                gateId: string;
                /** @description What to judge: a value template. */
                content?: unknown;
                /** @description For the gate's own templates: a value template. */
                metadata?: {
                    [key: string]: unknown;
                } | string;
            })[];
            chainSteps?: {
                /** @description A prompt. */
                promptId: string;
                stepName?: string;
            }[];
            /** @description The workflow that executing this prompt runs. */
            workflowId?: string;
            /** @enum {string} */
            executionMode?: "auto" | "template" | "chain" | "workflow";
            /** @description Your own data. */
            metadata?: {
                [key: string]: unknown;
            };
        };
        RateLimit: {
            allowed: boolean;
            remaining: number;
            /** Format: date-time */
            reset_time: string;
            identifier: string;
        };
        ResponseMeta: {
            source: string;
            degraded: boolean;
            execution_time_ms: number;
            warnings?: string[];
        };
        ResponseSchema: {
            id: string;
            name?: string;
            description?: string;
            /** @description Your own label. `POST` takes a new one as a new revision. */
            version?: string;
            fields: {
                name: string;
                /** @enum {string} */
                type: "string" | "number" | "integer" | "boolean" | "array" | "object";
                description?: string;
                /** @description False by default. */
                required?: boolean;
                /** @description JSON Schema keywords, such as `minLength`. */
                validation?: {
                    [key: string]: unknown;
                };
                /** @description Of an array: the type of its items, or their JSON Schema. */
                itemType?: string | {
                    [key: string]: unknown;
                };
                /** @description Of an object: a JSON Schema for each property. */
                properties?: {
                    [key: string]: unknown;
                };
                /** @description By default the name in capitals. */
                placeholder?: string;
            }[];
            /** @description Your own data. */
            metadata?: {
                [key: string]: unknown;
            };
        };
        Step: {
            /** @constant */
            type: "approval";
            id: string;
            /** @description By default the step written before it. */
            dependencies?: string[];
            /**
             * @description Which dependencies must not have been skipped.
             * @enum {string}
             */
            join?: "any" | "all" | "settled";
            output?: string;
            config?: {
                /** @description A template. */
                message?: string;
                /** @description A JSON Schema for the answer's `data`. */
                schema?: {
                    [key: string]: unknown;
                };
                /** @description The actors who may answer. */
                approvers?: string[];
                /** @description How long to wait, by the wall clock; for ever by default. */
                expiresIn?: number;
                /**
                 * @description `fail` by default.
                 * @enum {string}
                 */
                onReject?: "fail" | "continue";
                /**
                 * @description `fail` by default.
                 * @enum {string}
                 */
                onExpire?: "fail" | "continue";
            };
            name?: string;
            description?: string;
            /** @description A condition. The step is skipped when it is false. */
            when?: string;
            /** @description Attempts after the first. */
            retries?: number;
            /** @description Gates that judge the result before anything else gets it. */
            gates?: (string | {
                /** @description The gate. */
                gateId: string;
                /** @description What to judge: a value template. */
                content?: unknown;
                /** @description For the gate's own templates: a value template. */
                metadata?: {
                    [key: string]: unknown;
                } | string;
            })[];
            /** @description For a prompt step: reuse an answer that passed the same gates for the same request. */
            cache?: {
                /** @description How old an answer may be. */
                ttl: number;
            };
            /**
             * @description `fail` by default.
             * @enum {string}
             */
            onError?: "fail" | "continue";
            undo?: components["schemas"]["Undo"];
        } | {
            /** @constant */
            type: "fail";
            id: string;
            /** @description By default the step written before it. */
            dependencies?: string[];
            /**
             * @description Which dependencies must not have been skipped.
             * @enum {string}
             */
            join?: "any" | "all" | "settled";
            output?: string;
            config?: {
                /** @description A template. */
                message?: string;
            };
            name?: string;
            description?: string;
            /** @description A condition. The step is skipped when it is false. */
            when?: string;
            /** @description Attempts after the first. */
            retries?: number;
            /** @description Gates that judge the result before anything else gets it. */
            gates?: (string | {
                /** @description The gate. */
                gateId: string;
                /** @description What to judge: a value template. */
                content?: unknown;
                /** @description For the gate's own templates: a value template. */
                metadata?: {
                    [key: string]: unknown;
                } | string;
            })[];
            /** @description For a prompt step: reuse an answer that passed the same gates for the same request. */
            cache?: {
                /** @description How old an answer may be. */
                ttl: number;
            };
            /**
             * @description `fail` by default.
             * @enum {string}
             */
            onError?: "fail" | "continue";
            undo?: components["schemas"]["Undo"];
        } | {
            /** @constant */
            type: "for_each";
            id: string;
            /** @description By default the step written before it. */
            dependencies?: string[];
            /**
             * @description Which dependencies must not have been skipped.
             * @enum {string}
             */
            join?: "any" | "all" | "settled";
            output?: string;
            config: {
                /** @description a list */
                items: unknown[] | string;
                step: components["schemas"]["InnerStep"];
                as?: string;
                /** @description 8 by default. */
                concurrency?: number;
                /** @description 0 by default. */
                maxFailures?: number;
            };
            name?: string;
            description?: string;
            /** @description A condition. The step is skipped when it is false. */
            when?: string;
            /** @description Attempts after the first. */
            retries?: number;
            /** @description Gates that judge the result before anything else gets it. */
            gates?: (string | {
                /** @description The gate. */
                gateId: string;
                /** @description What to judge: a value template. */
                content?: unknown;
                /** @description For the gate's own templates: a value template. */
                metadata?: {
                    [key: string]: unknown;
                } | string;
            })[];
            /** @description For a prompt step: reuse an answer that passed the same gates for the same request. */
            cache?: {
                /** @description How old an answer may be. */
                ttl: number;
            };
            /**
             * @description `fail` by default.
             * @enum {string}
             */
            onError?: "fail" | "continue";
            undo?: components["schemas"]["Undo"];
        } | {
            /** @constant */
            type: "gate";
            id: string;
            /** @description By default the step written before it. */
            dependencies?: string[];
            /**
             * @description Which dependencies must not have been skipped.
             * @enum {string}
             */
            join?: "any" | "all" | "settled";
            output?: string;
            config: {
                /** @description The gate. */
                gateId: string;
                /** @description What to judge: a value template. */
                content?: unknown;
                /** @description For the gate's own templates: a value template. */
                metadata?: {
                    [key: string]: unknown;
                } | string;
                /** @description a number from 0 to 1 */
                passThreshold?: number | string;
                /** @description By default the prompt steps that `previous` is made of. */
                repair?: string[];
                /** @description For one attempt; 120000 by default. */
                timeout?: number;
            };
            name?: string;
            description?: string;
            /** @description A condition. The step is skipped when it is false. */
            when?: string;
            /** @description Attempts after the first. */
            retries?: number;
            /** @description Gates that judge the result before anything else gets it. */
            gates?: (string | {
                /** @description The gate. */
                gateId: string;
                /** @description What to judge: a value template. */
                content?: unknown;
                /** @description For the gate's own templates: a value template. */
                metadata?: {
                    [key: string]: unknown;
                } | string;
            })[];
            /** @description For a prompt step: reuse an answer that passed the same gates for the same request. */
            cache?: {
                /** @description How old an answer may be. */
                ttl: number;
            };
            /**
             * @description `fail` by default.
             * @enum {string}
             */
            onError?: "fail" | "continue";
            undo?: components["schemas"]["Undo"];
        } | {
            /** @constant */
            type: "http";
            id: string;
            /** @description By default the step written before it. */
            dependencies?: string[];
            /**
             * @description Which dependencies must not have been skipped.
             * @enum {string}
             */
            join?: "any" | "all" | "settled";
            output?: string;
            config: {
                service: string;
                /** @enum {string} */
                method?: "GET" | "HEAD" | "POST" | "PUT" | "PATCH" | "DELETE";
                /** @description A template. What it fills in is percent-encoded. */
                path?: string;
                /** @description an object */
                query?: {
                    [key: string]: unknown;
                } | string;
                /** @description an object */
                headers?: {
                    [key: string]: unknown;
                } | string;
                /** @description How `body` is sent. By default the service's `content-type` header, else JSON. */
                contentType?: string;
                /** @description A value template, sent as `contentType` says. */
                body?: unknown;
                /** @description A template, in place of the call's own key. */
                idempotencyKey?: string;
                /** @description Besides 2xx. */
                acceptStatus?: number[];
                /** @description For one attempt; 120000 by default. */
                timeout?: number;
            };
            name?: string;
            description?: string;
            /** @description A condition. The step is skipped when it is false. */
            when?: string;
            /** @description Attempts after the first. */
            retries?: number;
            /** @description Gates that judge the result before anything else gets it. */
            gates?: (string | {
                /** @description The gate. */
                gateId: string;
                /** @description What to judge: a value template. */
                content?: unknown;
                /** @description For the gate's own templates: a value template. */
                metadata?: {
                    [key: string]: unknown;
                } | string;
            })[];
            /** @description For a prompt step: reuse an answer that passed the same gates for the same request. */
            cache?: {
                /** @description How old an answer may be. */
                ttl: number;
            };
            /**
             * @description `fail` by default.
             * @enum {string}
             */
            onError?: "fail" | "continue";
            undo?: components["schemas"]["Undo"];
        } | {
            /** @constant */
            type: "prompt";
            id: string;
            /** @description By default the step written before it. */
            dependencies?: string[];
            /**
             * @description Which dependencies must not have been skipped.
             * @enum {string}
             */
            join?: "any" | "all" | "settled";
            output?: string;
            config?: {
                /** @description A registered prompt, in place of `prompt`. */
                promptId?: string;
                /** @description A template. */
                prompt?: string;
                /** @description A template. */
                system?: string;
                /** @description A value template: a list of `{ role, content }`, sent before `prompt`. */
                messages?: unknown;
                /** @description A value template: a data URL or a list of them. PNG, JPEG, GIF, WebP, PDF or text. */
                attachments?: string | unknown[];
                /** @description This step's own variables: value templates. */
                inputs?: {
                    [key: string]: unknown;
                };
                /** @description One model, or a list to fall back through. */
                model?: string | string[];
                temperature?: number;
                maxTokens?: number;
                /** @enum {string} */
                reasoningEffort?: "none" | "minimal" | "low" | "medium" | "high";
                topP?: number;
                /** @description The answer ends before these. */
                stop?: string | string[];
                seed?: number;
                /** @description An envelope, which gets the rendered prompt as `prompt`. */
                envelopeId?: string;
                /** @description The id of a response schema, or a JSON Schema. */
                responseSchema?: string | {
                    [key: string]: unknown;
                };
                /** @description Send the ancestors' prompts and answers first. */
                history?: boolean;
                /** @description A template for a key. The turns kept under it are sent first. */
                conversation?: string;
                /** @description How many of those turns at most; 20 by default. */
                maxTurns?: number;
                /** @description What the model may call: each `server` or `server/tool`, or an object that guards one or lends a workflow. */
                tools?: (string | {
                    tool?: string;
                    /** @description A workflow to lend, in place of `tool`. */
                    workflowId?: string;
                    /** @description an object of arguments that the model cannot see or set */
                    arguments?: {
                        [key: string]: unknown;
                    } | string;
                    /** @description Gates that judge a call's arguments before it is made. */
                    gates?: (string | {
                        /** @description The gate. */
                        gateId: string;
                        /** @description What to judge: a value template. */
                        content?: unknown;
                        /** @description For the gate's own templates: a value template. */
                        metadata?: {
                            [key: string]: unknown;
                        } | string;
                    })[];
                    /** @description For the gate's own templates: a value template. */
                    metadata?: {
                        [key: string]: unknown;
                    } | string;
                    /** @description A person approves a call first. */
                    approval?: boolean | {
                        /** @description A condition. Without it, every call waits for a person. */
                        when?: string;
                        /** @description A template. */
                        message?: string;
                        /** @description The actors who may answer. */
                        approvers?: string[];
                        /** @description How long to wait, by the wall clock; for ever by default. */
                        expiresIn?: number;
                    };
                })[];
                /** @description 10 by default. */
                maxToolRounds?: number;
                /** @description For one attempt; 120000 by default. */
                timeout?: number;
            };
            name?: string;
            description?: string;
            /** @description A condition. The step is skipped when it is false. */
            when?: string;
            /** @description Attempts after the first. */
            retries?: number;
            /** @description Gates that judge the result before anything else gets it. */
            gates?: (string | {
                /** @description The gate. */
                gateId: string;
                /** @description What to judge: a value template. */
                content?: unknown;
                /** @description For the gate's own templates: a value template. */
                metadata?: {
                    [key: string]: unknown;
                } | string;
            })[];
            /** @description For a prompt step: reuse an answer that passed the same gates for the same request. */
            cache?: {
                /** @description How old an answer may be. */
                ttl: number;
            };
            /**
             * @description `fail` by default.
             * @enum {string}
             */
            onError?: "fail" | "continue";
            undo?: components["schemas"]["Undo"];
        } | {
            /** @constant */
            type: "repeat";
            id: string;
            /** @description By default the step written before it. */
            dependencies?: string[];
            /**
             * @description Which dependencies must not have been skipped.
             * @enum {string}
             */
            join?: "any" | "all" | "settled";
            output?: string;
            config: {
                step: components["schemas"]["InnerStep"];
                /** @description A condition that also sees `result`. */
                until: string;
                /** @description 10 by default. */
                maxIterations?: number;
                /** @description Between rounds. */
                delay?: number;
            };
            name?: string;
            description?: string;
            /** @description A condition. The step is skipped when it is false. */
            when?: string;
            /** @description Attempts after the first. */
            retries?: number;
            /** @description Gates that judge the result before anything else gets it. */
            gates?: (string | {
                /** @description The gate. */
                gateId: string;
                /** @description What to judge: a value template. */
                content?: unknown;
                /** @description For the gate's own templates: a value template. */
                metadata?: {
                    [key: string]: unknown;
                } | string;
            })[];
            /** @description For a prompt step: reuse an answer that passed the same gates for the same request. */
            cache?: {
                /** @description How old an answer may be. */
                ttl: number;
            };
            /**
             * @description `fail` by default.
             * @enum {string}
             */
            onError?: "fail" | "continue";
            undo?: components["schemas"]["Undo"];
        } | {
            /** @constant */
            type: "signal";
            id: string;
            /** @description By default the step written before it. */
            dependencies?: string[];
            /**
             * @description Which dependencies must not have been skipped.
             * @enum {string}
             */
            join?: "any" | "all" | "settled";
            output?: string;
            config?: {
                /** @description A template; the step's id by default. */
                name?: string;
                /** @description How long to wait, by the wall clock; for ever by default. */
                expiresIn?: number;
            };
            name?: string;
            description?: string;
            /** @description A condition. The step is skipped when it is false. */
            when?: string;
            /** @description Attempts after the first. */
            retries?: number;
            /** @description Gates that judge the result before anything else gets it. */
            gates?: (string | {
                /** @description The gate. */
                gateId: string;
                /** @description What to judge: a value template. */
                content?: unknown;
                /** @description For the gate's own templates: a value template. */
                metadata?: {
                    [key: string]: unknown;
                } | string;
            })[];
            /** @description For a prompt step: reuse an answer that passed the same gates for the same request. */
            cache?: {
                /** @description How old an answer may be. */
                ttl: number;
            };
            /**
             * @description `fail` by default.
             * @enum {string}
             */
            onError?: "fail" | "continue";
            undo?: components["schemas"]["Undo"];
        } | {
            /** @constant */
            type: "tool";
            id: string;
            /** @description By default the step written before it. */
            dependencies?: string[];
            /**
             * @description Which dependencies must not have been skipped.
             * @enum {string}
             */
            join?: "any" | "all" | "settled";
            output?: string;
            config: {
                server: string;
                tool: string;
                /** @description an object */
                arguments?: {
                    [key: string]: unknown;
                } | string;
                /** @description For one attempt; 120000 by default. */
                timeout?: number;
            };
            name?: string;
            description?: string;
            /** @description A condition. The step is skipped when it is false. */
            when?: string;
            /** @description Attempts after the first. */
            retries?: number;
            /** @description Gates that judge the result before anything else gets it. */
            gates?: (string | {
                /** @description The gate. */
                gateId: string;
                /** @description What to judge: a value template. */
                content?: unknown;
                /** @description For the gate's own templates: a value template. */
                metadata?: {
                    [key: string]: unknown;
                } | string;
            })[];
            /** @description For a prompt step: reuse an answer that passed the same gates for the same request. */
            cache?: {
                /** @description How old an answer may be. */
                ttl: number;
            };
            /**
             * @description `fail` by default.
             * @enum {string}
             */
            onError?: "fail" | "continue";
            undo?: components["schemas"]["Undo"];
        } | {
            /** @constant */
            type: "transform";
            id: string;
            /** @description By default the step written before it. */
            dependencies?: string[];
            /**
             * @description Which dependencies must not have been skipped.
             * @enum {string}
             */
            join?: "any" | "all" | "settled";
            output?: string;
            config: {
                /** @description A value template. */
                value: unknown;
            };
            name?: string;
            description?: string;
            /** @description A condition. The step is skipped when it is false. */
            when?: string;
            /** @description Attempts after the first. */
            retries?: number;
            /** @description Gates that judge the result before anything else gets it. */
            gates?: (string | {
                /** @description The gate. */
                gateId: string;
                /** @description What to judge: a value template. */
                content?: unknown;
                /** @description For the gate's own templates: a value template. */
                metadata?: {
                    [key: string]: unknown;
                } | string;
            })[];
            /** @description For a prompt step: reuse an answer that passed the same gates for the same request. */
            cache?: {
                /** @description How old an answer may be. */
                ttl: number;
            };
            /**
             * @description `fail` by default.
             * @enum {string}
             */
            onError?: "fail" | "continue";
            undo?: components["schemas"]["Undo"];
        } | {
            /** @constant */
            type: "wait";
            id: string;
            /** @description By default the step written before it. */
            dependencies?: string[];
            /**
             * @description Which dependencies must not have been skipped.
             * @enum {string}
             */
            join?: "any" | "all" | "settled";
            output?: string;
            config: {
                /** @description a number of milliseconds */
                duration: number | string;
            };
            name?: string;
            description?: string;
            /** @description A condition. The step is skipped when it is false. */
            when?: string;
            /** @description Attempts after the first. */
            retries?: number;
            /** @description Gates that judge the result before anything else gets it. */
            gates?: (string | {
                /** @description The gate. */
                gateId: string;
                /** @description What to judge: a value template. */
                content?: unknown;
                /** @description For the gate's own templates: a value template. */
                metadata?: {
                    [key: string]: unknown;
                } | string;
            })[];
            /** @description For a prompt step: reuse an answer that passed the same gates for the same request. */
            cache?: {
                /** @description How old an answer may be. */
                ttl: number;
            };
            /**
             * @description `fail` by default.
             * @enum {string}
             */
            onError?: "fail" | "continue";
            undo?: components["schemas"]["Undo"];
        } | {
            /** @constant */
            type: "workflow";
            id: string;
            /** @description By default the step written before it. */
            dependencies?: string[];
            /**
             * @description Which dependencies must not have been skipped.
             * @enum {string}
             */
            join?: "any" | "all" | "settled";
            output?: string;
            config: {
                /** @description The child workflow. */
                workflowId: string;
                /** @description an object */
                inputs?: {
                    [key: string]: unknown;
                } | string;
            };
            name?: string;
            description?: string;
            /** @description A condition. The step is skipped when it is false. */
            when?: string;
            /** @description Attempts after the first. */
            retries?: number;
            /** @description Gates that judge the result before anything else gets it. */
            gates?: (string | {
                /** @description The gate. */
                gateId: string;
                /** @description What to judge: a value template. */
                content?: unknown;
                /** @description For the gate's own templates: a value template. */
                metadata?: {
                    [key: string]: unknown;
                } | string;
            })[];
            /** @description For a prompt step: reuse an answer that passed the same gates for the same request. */
            cache?: {
                /** @description How old an answer may be. */
                ttl: number;
            };
            /**
             * @description `fail` by default.
             * @enum {string}
             */
            onError?: "fail" | "continue";
            undo?: components["schemas"]["Undo"];
        };
        Suite: {
            id: string;
            name?: string;
            description?: string;
            /** @description Your own label. `POST` takes a new one as a new revision. */
            version?: string;
            /** @description What is tested: one of `workflowId`, `promptId` and `gateId`. */
            workflowId?: string;
            promptId?: string;
            gateId?: string;
            minPassRate?: number;
            maxRegressions?: number;
            /** @description They judge each case's result. */
            gates?: string[];
            /** @description A condition, or a list of them, over `result`, `error`, `steps`, `inputs` and `metadata`. */
            expect?: string | string[];
            /** @description By a step's id, `step/inner-step`, `step/gate` or `server/tool`. */
            mocks?: {
                [key: string]: {
                    result?: unknown;
                    /** @description One for each attempt, repair or item. The last repeats. */
                    results?: unknown[];
                    /** @enum {string} */
                    error?: "rate_limit" | "unavailable" | "network" | "timeout" | "validation_error" | "tool_error" | "truncated" | "auth" | "bad_request" | "quota" | "refused" | "template_error" | "gate_failed" | "rejected" | "expired" | "child_failed" | "limit_exceeded" | "crashed" | "aborted";
                    /** @description Beside `results`: where this has a failure, that takes the place of the result. */
                    errors?: (("rate_limit" | "unavailable" | "network" | "timeout" | "validation_error" | "tool_error" | "truncated" | "auth" | "bad_request" | "quota" | "refused" | "template_error" | "gate_failed" | "rejected" | "expired" | "child_failed" | "limit_exceeded" | "crashed" | "aborted") | null)[];
                    /** @description For a prompt step: what its model calls before it answers, one in each round. */
                    toolCalls?: {
                        /** @description `server/tool`, or a lent workflow's name. */
                        tool: string;
                        arguments?: {
                            [key: string]: unknown;
                        };
                    }[];
                    /** @description For an `http` step or check; a 200 with no headers by default. */
                    response?: {
                        status: number;
                        headers?: {
                            [key: string]: string;
                        };
                    };
                };
            };
            /** @description The steps and tools that are really called. */
            live?: string[];
            cases: {
                /** @description By default its number, from 1. */
                id?: string;
                inputs?: {
                    [key: string]: unknown;
                };
                /** @description For `expect` and the gates. */
                metadata?: {
                    [key: string]: unknown;
                };
                /** @description A condition, or a list of them, over `result`, `error`, `steps`, `inputs` and `metadata`. */
                expect?: string | string[];
                /**
                 * @description `completed` by default.
                 * @enum {string}
                 */
                status?: "completed" | "failed";
                /** @description By a step's id, `step/inner-step`, `step/gate` or `server/tool`. */
                mocks?: {
                    [key: string]: {
                        result?: unknown;
                        /** @description One for each attempt, repair or item. The last repeats. */
                        results?: unknown[];
                        /** @enum {string} */
                        error?: "rate_limit" | "unavailable" | "network" | "timeout" | "validation_error" | "tool_error" | "truncated" | "auth" | "bad_request" | "quota" | "refused" | "template_error" | "gate_failed" | "rejected" | "expired" | "child_failed" | "limit_exceeded" | "crashed" | "aborted";
                        /** @description Beside `results`: where this has a failure, that takes the place of the result. */
                        errors?: (("rate_limit" | "unavailable" | "network" | "timeout" | "validation_error" | "tool_error" | "truncated" | "auth" | "bad_request" | "quota" | "refused" | "template_error" | "gate_failed" | "rejected" | "expired" | "child_failed" | "limit_exceeded" | "crashed" | "aborted") | null)[];
                        /** @description For a prompt step: what its model calls before it answers, one in each round. */
                        toolCalls?: {
                            /** @description `server/tool`, or a lent workflow's name. */
                            tool: string;
                            arguments?: {
                                [key: string]: unknown;
                            };
                        }[];
                        /** @description For an `http` step or check; a 200 with no headers by default. */
                        response?: {
                            status: number;
                            headers?: {
                                [key: string]: string;
                            };
                        };
                    };
                };
                /** @description In a gate's suite: what it judges. */
                content?: unknown;
                /** @description In a gate's suite: the right verdict. */
                passes?: boolean;
            }[];
            /** @description Your own data. */
            metadata?: {
                [key: string]: unknown;
            };
        };
        /** @description Takes the step back if the execution fails or is cancelled. It also sees `result`. */
        Undo: {
            /** @constant */
            type: "http";
            config: {
                service: string;
                /** @enum {string} */
                method?: "GET" | "HEAD" | "POST" | "PUT" | "PATCH" | "DELETE";
                /** @description A template. What it fills in is percent-encoded. */
                path?: string;
                /** @description an object */
                query?: {
                    [key: string]: unknown;
                } | string;
                /** @description an object */
                headers?: {
                    [key: string]: unknown;
                } | string;
                /** @description How `body` is sent. By default the service's `content-type` header, else JSON. */
                contentType?: string;
                /** @description A value template, sent as `contentType` says. */
                body?: unknown;
                /** @description A template, in place of the call's own key. */
                idempotencyKey?: string;
                /** @description Besides 2xx. */
                acceptStatus?: number[];
                /** @description For one attempt; 120000 by default. */
                timeout?: number;
            };
            /** @description Attempts after the first. */
            retries?: number;
        } | {
            /** @constant */
            type: "tool";
            config: {
                server: string;
                tool: string;
                /** @description an object */
                arguments?: {
                    [key: string]: unknown;
                } | string;
                /** @description For one attempt; 120000 by default. */
                timeout?: number;
            };
            /** @description Attempts after the first. */
            retries?: number;
        } | {
            /** @constant */
            type: "workflow";
            config: {
                /** @description The child workflow. */
                workflowId: string;
                /** @description an object */
                inputs?: {
                    [key: string]: unknown;
                } | string;
            };
            /** @description Attempts after the first. */
            retries?: number;
        };
        Workflow: {
            id: string;
            name?: string;
            description?: string;
            /** @description Your own label. `POST` takes a new one as a new revision. */
            version?: string;
            steps: components["schemas"]["Step"][];
            /** @description Steps that run in order after any ending. They also see `outcome`. */
            finally?: components["schemas"]["Step"][];
            retryPolicy?: {
                /** @description 2 by default. */
                maxRetries?: number;
                /** @description Before the first retry; 1000 by default. */
                retryDelay?: number;
                /** @enum {string} */
                backoffStrategy?: "exponential" | "linear" | "fixed";
                retryableErrors?: ("rate_limit" | "unavailable" | "network" | "timeout" | "validation_error" | "tool_error" | "truncated")[];
            };
            /** @description A JSON Schema for the inputs. Its defaults are filled in. */
            inputSchema?: {
                [key: string]: unknown;
            };
            defaults?: {
                /** @description A registered prompt, in place of `prompt`. */
                promptId?: string;
                /** @description A template. */
                prompt?: string;
                /** @description A template. */
                system?: string;
                /** @description A value template: a list of `{ role, content }`, sent before `prompt`. */
                messages?: unknown;
                /** @description A value template: a data URL or a list of them. PNG, JPEG, GIF, WebP, PDF or text. */
                attachments?: string | unknown[];
                /** @description This step's own variables: value templates. */
                inputs?: {
                    [key: string]: unknown;
                };
                /** @description One model, or a list to fall back through. */
                model?: string | string[];
                temperature?: number;
                maxTokens?: number;
                /** @enum {string} */
                reasoningEffort?: "none" | "minimal" | "low" | "medium" | "high";
                topP?: number;
                /** @description The answer ends before these. */
                stop?: string | string[];
                seed?: number;
                /** @description An envelope, which gets the rendered prompt as `prompt`. */
                envelopeId?: string;
                /** @description The id of a response schema, or a JSON Schema. */
                responseSchema?: string | {
                    [key: string]: unknown;
                };
                /** @description Send the ancestors' prompts and answers first. */
                history?: boolean;
                /** @description A template for a key. The turns kept under it are sent first. */
                conversation?: string;
                /** @description How many of those turns at most; 20 by default. */
                maxTurns?: number;
                /** @description What the model may call: each `server` or `server/tool`, or an object that guards one or lends a workflow. */
                tools?: (string | {
                    tool?: string;
                    /** @description A workflow to lend, in place of `tool`. */
                    workflowId?: string;
                    /** @description an object of arguments that the model cannot see or set */
                    arguments?: {
                        [key: string]: unknown;
                    } | string;
                    /** @description Gates that judge a call's arguments before it is made. */
                    gates?: (string | {
                        /** @description The gate. */
                        gateId: string;
                        /** @description What to judge: a value template. */
                        content?: unknown;
                        /** @description For the gate's own templates: a value template. */
                        metadata?: {
                            [key: string]: unknown;
                        } | string;
                    })[];
                    /** @description For the gate's own templates: a value template. */
                    metadata?: {
                        [key: string]: unknown;
                    } | string;
                    /** @description A person approves a call first. */
                    approval?: boolean | {
                        /** @description A condition. Without it, every call waits for a person. */
                        when?: string;
                        /** @description A template. */
                        message?: string;
                        /** @description The actors who may answer. */
                        approvers?: string[];
                        /** @description How long to wait, by the wall clock; for ever by default. */
                        expiresIn?: number;
                    };
                })[];
                /** @description 10 by default. */
                maxToolRounds?: number;
                /** @description For one attempt; 120000 by default. */
                timeout?: number;
            };
            /** @description A value template for `finalResult`. */
            result?: unknown;
            /** @description The response schema that `finalResult` must fit. */
            responseSchema?: string;
            /** @description Offers the workflow to MCP clients as a tool of its own. */
            tool?: {
                name: string;
                description?: string;
            };
            budget?: {
                maxTokens?: number;
                /** @description In the currency of the models' prices. */
                maxCost?: number;
                /**
                 * @description `pause` by default.
                 * @enum {string}
                 */
                onExceeded?: "pause" | "fail";
            };
            /** @description How many executions with one key may be under way. The others are queued. */
            concurrency?: {
                /** @description A template over the inputs. */
                key?: string;
                limit: number;
            };
            triggers?: {
                id: string;
                /** @description It is paused when it is added, until it is resumed. */
                startPaused?: boolean;
                /** @description Five fields, or six with the seconds first. */
                cron?: string;
                /** @description For `cron`; UTC by default. */
                timezone?: string;
                /** @description When false, no time that was missed is run. */
                catchUp?: boolean;
                /**
                 * @description While its last execution has not ended.
                 * @enum {string}
                 */
                overlap?: "skip" | "allow";
                hook?: string;
                /** @description A condition. */
                when?: string;
                /** @description Value templates. */
                inputs?: {
                    [key: string]: unknown;
                };
                /** @description Templates. */
                labels?: {
                    [key: string]: string;
                };
            }[];
            /** @description Your own data. */
            metadata?: {
                /** @description The runtimes that may execute it. */
                runtime?: ("desktop" | "cli" | "server")[];
            } & {
                [key: string]: unknown;
            };
        };
        Operations: {
            /** @description Register a workflow */
            createWorkflow: {
                input: {
                    /** @description Refuse an id that is taken. */
                    ifNew?: boolean;
                    definition: components["schemas"]["Workflow"];
                };
                output: {
                    workflowId: string;
                    revision: number;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    /** Format: date-time */
                    registeredAt: string;
                    executionPlan: {
                        topologicalOrder: string[];
                        parallelGroups: string[][];
                        /** @description The longest path, by the timeouts that steps state. */
                        estimatedDuration: number;
                    };
                };
            };
            /** @description List the workflows, by id */
            listWorkflows: {
                input: {
                    /** @description Words in the id, name or description. */
                    search?: string;
                    /** @description Counted from 1. */
                    page?: number;
                    /** @description 20 by default. */
                    per_page?: number;
                    /** @description The `next_cursor` of the page before, in place of `page`. */
                    cursor?: string;
                };
                output: {
                    id: string;
                    name?: string;
                    description?: string;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    /** @description Offers the workflow to MCP clients as a tool of its own. */
                    tool?: {
                        name: string;
                        description?: string;
                    };
                    revision: number;
                    /** Format: date-time */
                    registeredAt: string;
                    /** @description The live revision, if it has a release. */
                    released?: number;
                };
            };
            /** @description Check a workflow without storing it */
            validateWorkflow: {
                input: {
                    definition: components["schemas"]["Workflow"];
                };
                output: {
                    workflowId: string;
                    revision: number;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    /** Format: date-time */
                    registeredAt: string;
                    executionPlan: {
                        topologicalOrder: string[];
                        parallelGroups: string[][];
                        /** @description The longest path, by the timeouts that steps state. */
                        estimatedDuration: number;
                    };
                };
            };
            /** @description Read a workflow as it was sent */
            getWorkflow: {
                input: {
                    workflowId: string;
                    revision?: number;
                    /** @description Also list the inputs that its templates read. */
                    inputs?: boolean;
                };
                output: {
                    id: string;
                    revision: number;
                    /** @description The live revision, if it has a release. */
                    released?: number;
                    definition: components["schemas"]["Workflow"];
                    inputs?: {
                        name: string;
                        /**
                         * @description `json` if it is looped over, or a member of it is read.
                         * @enum {string}
                         */
                        takes: "text" | "json";
                        /** @description It is only an optional argument of a prompt. */
                        isOptional: boolean;
                    }[];
                };
            };
            /** @description Store a new revision of a workflow */
            replaceWorkflow: {
                input: {
                    workflowId: string;
                    definition: components["schemas"]["Workflow"];
                };
                output: {
                    workflowId: string;
                    revision: number;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    /** Format: date-time */
                    registeredAt: string;
                    executionPlan: {
                        topologicalOrder: string[];
                        parallelGroups: string[][];
                        /** @description The longest path, by the timeouts that steps state. */
                        estimatedDuration: number;
                    };
                };
            };
            /** @description Delete a workflow */
            deleteWorkflow: {
                input: {
                    workflowId: string;
                    /** @description Refuse if another definition uses it. */
                    ifUnused?: boolean;
                };
                output: {
                    id: string;
                    revision: number;
                };
            };
            /** @description List the revisions of a workflow, newest first */
            listWorkflowRevisions: {
                input: {
                    workflowId: string;
                    /** @description Counted from 1. */
                    page?: number;
                    /** @description 20 by default. */
                    per_page?: number;
                    /** @description The `next_cursor` of the page before, in place of `page`. */
                    cursor?: string;
                };
                output: {
                    id: string;
                    name?: string;
                    description?: string;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    /** @description Offers the workflow to MCP clients as a tool of its own. */
                    tool?: {
                        name: string;
                        description?: string;
                    };
                    revision: number;
                    /** Format: date-time */
                    registeredAt: string;
                };
            };
            /** @description Register a gate */
            registerGate: {
                input: {
                    /** @description Refuse an id that is taken. */
                    ifNew?: boolean;
                    definition: components["schemas"]["Gate"];
                };
                output: {
                    gateId: string;
                    revision: number;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    /** Format: date-time */
                    registeredAt: string;
                    validationSchema: {
                        /** @description Of the rules that the gate was checked by. */
                        version: string;
                        requirementsCount: number;
                        totalWeight: number;
                    };
                };
            };
            /** @description List the gates, by id */
            listGates: {
                input: {
                    /** @description Words in the id, name or description. */
                    search?: string;
                    /** @description Counted from 1. */
                    page?: number;
                    /** @description 20 by default. */
                    per_page?: number;
                    /** @description The `next_cursor` of the page before, in place of `page`. */
                    cursor?: string;
                };
                output: {
                    id: string;
                    name?: string;
                    description?: string;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    revision: number;
                    /** Format: date-time */
                    registeredAt: string;
                    /** @description The live revision, if it has a release. */
                    released?: number;
                };
            };
            /** @description Check a gate without storing it */
            validateGate: {
                input: {
                    definition: components["schemas"]["Gate"];
                };
                output: {
                    gateId: string;
                    revision: number;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    /** Format: date-time */
                    registeredAt: string;
                    validationSchema: {
                        /** @description Of the rules that the gate was checked by. */
                        version: string;
                        requirementsCount: number;
                        totalWeight: number;
                    };
                };
            };
            /** @description Read a gate as it was sent */
            getGate: {
                input: {
                    gateId: string;
                    revision?: number;
                };
                output: {
                    id: string;
                    revision: number;
                    /** @description The live revision, if it has a release. */
                    released?: number;
                    definition: components["schemas"]["Gate"];
                };
            };
            /** @description Store a new revision of a gate */
            replaceGate: {
                input: {
                    gateId: string;
                    definition: components["schemas"]["Gate"];
                };
                output: {
                    gateId: string;
                    revision: number;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    /** Format: date-time */
                    registeredAt: string;
                    validationSchema: {
                        /** @description Of the rules that the gate was checked by. */
                        version: string;
                        requirementsCount: number;
                        totalWeight: number;
                    };
                };
            };
            /** @description Delete a gate */
            deleteGate: {
                input: {
                    gateId: string;
                    /** @description Refuse if another definition uses it. */
                    ifUnused?: boolean;
                };
                output: {
                    id: string;
                    revision: number;
                };
            };
            /** @description List the revisions of a gate, newest first */
            listGateRevisions: {
                input: {
                    gateId: string;
                    /** @description Counted from 1. */
                    page?: number;
                    /** @description 20 by default. */
                    per_page?: number;
                    /** @description The `next_cursor` of the page before, in place of `page`. */
                    cursor?: string;
                };
                output: {
                    id: string;
                    name?: string;
                    description?: string;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    revision: number;
                    /** Format: date-time */
                    registeredAt: string;
                };
            };
            /** @description Judge content with a gate */
            evaluateGate: {
                input: {
                    /** @description The gate. */
                    gateId: string;
                    context: {
                        /** @description Text, or any other JSON. */
                        content: unknown;
                        /** @description Its `format` names the format of the content. The rest is for your own templates. */
                        metadata?: {
                            [key: string]: unknown;
                        };
                    };
                };
                output: {
                    gateId: string;
                    revision: number;
                    evaluationId: string;
                    passed: boolean;
                    overallScore: number;
                    /** Format: date-time */
                    timestamp: string;
                    passThreshold?: number;
                    requirements: {
                        requirementId: string;
                        passed: boolean;
                        score: number;
                        message: string;
                        weight: number;
                        required: boolean;
                        /** @description The figures behind the verdict; they depend on the requirement's type. */
                        details: {
                            [key: string]: unknown;
                        };
                    }[];
                    hints: string[];
                    nextActions: string[];
                    usage?: {
                        inputTokens: number;
                        outputTokens: number;
                        /** @description Those of the input that the provider had cached. */
                        cachedTokens?: number;
                        cost: number;
                    };
                };
            };
            /** @description Get the hints for content, recording nothing */
            getGateHints: {
                input: {
                    /** @description The gate. */
                    gateId: string;
                    context: {
                        /** @description Text, or any other JSON. */
                        content: unknown;
                        /** @description Its `format` names the format of the content. The rest is for your own templates. */
                        metadata?: {
                            [key: string]: unknown;
                        };
                    };
                };
                output: {
                    hints: string[];
                };
            };
            /** @description Judge content with a gate that is not stored, recording nothing */
            tryGate: {
                input: {
                    definition: components["schemas"]["Gate"];
                    /** @description Response schemas that it names, if those are not stored either. */
                    schemas?: components["schemas"]["ResponseSchema"][];
                    context: {
                        /** @description Text, or any other JSON. */
                        content: unknown;
                        /** @description Its `format` names the format of the content. The rest is for your own templates. */
                        metadata?: {
                            [key: string]: unknown;
                        };
                    };
                };
                output: {
                    gateId: string;
                    revision: number;
                    evaluationId: string;
                    passed: boolean;
                    overallScore: number;
                    /** Format: date-time */
                    timestamp: string;
                    passThreshold?: number;
                    requirements: {
                        requirementId: string;
                        passed: boolean;
                        score: number;
                        message: string;
                        weight: number;
                        required: boolean;
                        /** @description The figures behind the verdict; they depend on the requirement's type. */
                        details: {
                            [key: string]: unknown;
                        };
                    }[];
                    hints: string[];
                    nextActions: string[];
                    usage?: {
                        inputTokens: number;
                        outputTokens: number;
                        /** @description Those of the input that the provider had cached. */
                        cachedTokens?: number;
                        cost: number;
                    };
                };
            };
            /** @description List a gate's past verdicts, newest first */
            listGateEvaluations: {
                input: {
                    gateId: string;
                    /** @description Counted from 1. */
                    page?: number;
                    /** @description 20 by default. */
                    per_page?: number;
                    /** @description The `next_cursor` of the page before, in place of `page`. */
                    cursor?: string;
                };
                output: {
                    gateId: string;
                    revision: number;
                    evaluationId: string;
                    passed: boolean;
                    overallScore: number;
                    /** Format: date-time */
                    timestamp: string;
                    requirements: {
                        requirementId: string;
                        passed: boolean;
                        score: number;
                    }[];
                    executionId?: string;
                    stepId?: string;
                };
            };
            /** @description See how often a gate and each of its requirements pass */
            getGateMetrics: {
                input: {
                    gateId: string;
                };
                output: {
                    evaluations: number;
                    passed: number;
                    passRate: number;
                    meanScore: number;
                    requirements: {
                        [key: string]: {
                            evaluations: number;
                            passed: number;
                            passRate: number;
                            meanScore: number;
                        };
                    };
                };
            };
            /** @description Register an envelope */
            createEnvelope: {
                input: {
                    /** @description Refuse an id that is taken. */
                    ifNew?: boolean;
                    envelope: components["schemas"]["Envelope"];
                };
                output: {
                    envelopeId: string;
                    revision: number;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    /** Format: date-time */
                    registeredAt: string;
                    processedSections: {
                        desktop?: {
                            /** @enum {string} */
                            runtime: "desktop" | "cli" | "server";
                            /** @description What a person may see. */
                            finalContent: string;
                            hiddenContent: string;
                            /** @description What the model gets. */
                            messages: {
                                /** @enum {string} */
                                role: "system" | "user" | "assistant" | "tool";
                                content: string;
                                /** @description Of a user's or a tool's message: images, PDFs or text, as data URLs. */
                                attachments?: string[];
                                /** @description Of an assistant's message. */
                                toolCalls?: {
                                    id: string;
                                    name: string;
                                    arguments: unknown;
                                    /** @description Must go back to the provider with the result, as Gemini's `thoughtSignature` must. */
                                    providerData?: {
                                        [key: string]: unknown;
                                    };
                                }[];
                                /** @description Of a tool's message: the call that it answers. */
                                toolCallId?: string;
                                isError?: boolean;
                                /** @description Of an assistant's message: the model that wrote it, which alone gets its reasoning back. */
                                origin?: {
                                    model: string;
                                    /** @description In the provider's own form. It may be signed, so leave it as it is. */
                                    reasoning?: {
                                        [key: string]: unknown;
                                    };
                                };
                            }[];
                            /** @description Of the messages' text. */
                            tokenCount: number;
                            /** @description The adapter's, in tokens. */
                            contextWindow: number;
                            /** @enum {string} */
                            tokenLimits: "within_bounds" | "trimmed" | "exceeded";
                            /** @description The sections that were shortened. */
                            trimmed: string[];
                            /** @description How many characters each of them lost, and how the lost text starts. */
                            cuts: {
                                section: string;
                                characters: number;
                                start: string;
                            }[];
                        };
                        cli?: {
                            /** @enum {string} */
                            runtime: "desktop" | "cli" | "server";
                            /** @description What a person may see. */
                            finalContent: string;
                            hiddenContent: string;
                            /** @description What the model gets. */
                            messages: {
                                /** @enum {string} */
                                role: "system" | "user" | "assistant" | "tool";
                                content: string;
                                /** @description Of a user's or a tool's message: images, PDFs or text, as data URLs. */
                                attachments?: string[];
                                /** @description Of an assistant's message. */
                                toolCalls?: {
                                    id: string;
                                    name: string;
                                    arguments: unknown;
                                    /** @description Must go back to the provider with the result, as Gemini's `thoughtSignature` must. */
                                    providerData?: {
                                        [key: string]: unknown;
                                    };
                                }[];
                                /** @description Of a tool's message: the call that it answers. */
                                toolCallId?: string;
                                isError?: boolean;
                                /** @description Of an assistant's message: the model that wrote it, which alone gets its reasoning back. */
                                origin?: {
                                    model: string;
                                    /** @description In the provider's own form. It may be signed, so leave it as it is. */
                                    reasoning?: {
                                        [key: string]: unknown;
                                    };
                                };
                            }[];
                            /** @description Of the messages' text. */
                            tokenCount: number;
                            /** @description The adapter's, in tokens. */
                            contextWindow: number;
                            /** @enum {string} */
                            tokenLimits: "within_bounds" | "trimmed" | "exceeded";
                            /** @description The sections that were shortened. */
                            trimmed: string[];
                            /** @description How many characters each of them lost, and how the lost text starts. */
                            cuts: {
                                section: string;
                                characters: number;
                                start: string;
                            }[];
                        };
                        server?: {
                            /** @enum {string} */
                            runtime: "desktop" | "cli" | "server";
                            /** @description What a person may see. */
                            finalContent: string;
                            hiddenContent: string;
                            /** @description What the model gets. */
                            messages: {
                                /** @enum {string} */
                                role: "system" | "user" | "assistant" | "tool";
                                content: string;
                                /** @description Of a user's or a tool's message: images, PDFs or text, as data URLs. */
                                attachments?: string[];
                                /** @description Of an assistant's message. */
                                toolCalls?: {
                                    id: string;
                                    name: string;
                                    arguments: unknown;
                                    /** @description Must go back to the provider with the result, as Gemini's `thoughtSignature` must. */
                                    providerData?: {
                                        [key: string]: unknown;
                                    };
                                }[];
                                /** @description Of a tool's message: the call that it answers. */
                                toolCallId?: string;
                                isError?: boolean;
                                /** @description Of an assistant's message: the model that wrote it, which alone gets its reasoning back. */
                                origin?: {
                                    model: string;
                                    /** @description In the provider's own form. It may be signed, so leave it as it is. */
                                    reasoning?: {
                                        [key: string]: unknown;
                                    };
                                };
                            }[];
                            /** @description Of the messages' text. */
                            tokenCount: number;
                            /** @description The adapter's, in tokens. */
                            contextWindow: number;
                            /** @enum {string} */
                            tokenLimits: "within_bounds" | "trimmed" | "exceeded";
                            /** @description The sections that were shortened. */
                            trimmed: string[];
                            /** @description How many characters each of them lost, and how the lost text starts. */
                            cuts: {
                                section: string;
                                characters: number;
                                start: string;
                            }[];
                        };
                    };
                    validationResults: {
                        /** @description Whether every section reaches the model in some runtime. */
                        sectionConsistency: boolean;
                        /** @description Whether every adapter has a user message to send, within its window. */
                        adapterCompatibility: boolean;
                        /** @enum {string} */
                        tokenLimits: "within_bounds" | "trimmed" | "exceeded";
                    };
                };
            };
            /** @description List the envelopes, by id */
            listEnvelopes: {
                input: {
                    /** @description Words in the id, name or description. */
                    search?: string;
                    /** @description Counted from 1. */
                    page?: number;
                    /** @description 20 by default. */
                    per_page?: number;
                    /** @description The `next_cursor` of the page before, in place of `page`. */
                    cursor?: string;
                };
                output: {
                    id: string;
                    name?: string;
                    description?: string;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    revision: number;
                    /** Format: date-time */
                    registeredAt: string;
                    /** @description The live revision, if it has a release. */
                    released?: number;
                };
            };
            /** @description Check an envelope without storing it */
            validateEnvelope: {
                input: {
                    envelope: components["schemas"]["Envelope"];
                };
                output: {
                    envelopeId: string;
                    revision: number;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    /** Format: date-time */
                    registeredAt: string;
                    processedSections: {
                        desktop?: {
                            /** @enum {string} */
                            runtime: "desktop" | "cli" | "server";
                            /** @description What a person may see. */
                            finalContent: string;
                            hiddenContent: string;
                            /** @description What the model gets. */
                            messages: {
                                /** @enum {string} */
                                role: "system" | "user" | "assistant" | "tool";
                                content: string;
                                /** @description Of a user's or a tool's message: images, PDFs or text, as data URLs. */
                                attachments?: string[];
                                /** @description Of an assistant's message. */
                                toolCalls?: {
                                    id: string;
                                    name: string;
                                    arguments: unknown;
                                    /** @description Must go back to the provider with the result, as Gemini's `thoughtSignature` must. */
                                    providerData?: {
                                        [key: string]: unknown;
                                    };
                                }[];
                                /** @description Of a tool's message: the call that it answers. */
                                toolCallId?: string;
                                isError?: boolean;
                                /** @description Of an assistant's message: the model that wrote it, which alone gets its reasoning back. */
                                origin?: {
                                    model: string;
                                    /** @description In the provider's own form. It may be signed, so leave it as it is. */
                                    reasoning?: {
                                        [key: string]: unknown;
                                    };
                                };
                            }[];
                            /** @description Of the messages' text. */
                            tokenCount: number;
                            /** @description The adapter's, in tokens. */
                            contextWindow: number;
                            /** @enum {string} */
                            tokenLimits: "within_bounds" | "trimmed" | "exceeded";
                            /** @description The sections that were shortened. */
                            trimmed: string[];
                            /** @description How many characters each of them lost, and how the lost text starts. */
                            cuts: {
                                section: string;
                                characters: number;
                                start: string;
                            }[];
                        };
                        cli?: {
                            /** @enum {string} */
                            runtime: "desktop" | "cli" | "server";
                            /** @description What a person may see. */
                            finalContent: string;
                            hiddenContent: string;
                            /** @description What the model gets. */
                            messages: {
                                /** @enum {string} */
                                role: "system" | "user" | "assistant" | "tool";
                                content: string;
                                /** @description Of a user's or a tool's message: images, PDFs or text, as data URLs. */
                                attachments?: string[];
                                /** @description Of an assistant's message. */
                                toolCalls?: {
                                    id: string;
                                    name: string;
                                    arguments: unknown;
                                    /** @description Must go back to the provider with the result, as Gemini's `thoughtSignature` must. */
                                    providerData?: {
                                        [key: string]: unknown;
                                    };
                                }[];
                                /** @description Of a tool's message: the call that it answers. */
                                toolCallId?: string;
                                isError?: boolean;
                                /** @description Of an assistant's message: the model that wrote it, which alone gets its reasoning back. */
                                origin?: {
                                    model: string;
                                    /** @description In the provider's own form. It may be signed, so leave it as it is. */
                                    reasoning?: {
                                        [key: string]: unknown;
                                    };
                                };
                            }[];
                            /** @description Of the messages' text. */
                            tokenCount: number;
                            /** @description The adapter's, in tokens. */
                            contextWindow: number;
                            /** @enum {string} */
                            tokenLimits: "within_bounds" | "trimmed" | "exceeded";
                            /** @description The sections that were shortened. */
                            trimmed: string[];
                            /** @description How many characters each of them lost, and how the lost text starts. */
                            cuts: {
                                section: string;
                                characters: number;
                                start: string;
                            }[];
                        };
                        server?: {
                            /** @enum {string} */
                            runtime: "desktop" | "cli" | "server";
                            /** @description What a person may see. */
                            finalContent: string;
                            hiddenContent: string;
                            /** @description What the model gets. */
                            messages: {
                                /** @enum {string} */
                                role: "system" | "user" | "assistant" | "tool";
                                content: string;
                                /** @description Of a user's or a tool's message: images, PDFs or text, as data URLs. */
                                attachments?: string[];
                                /** @description Of an assistant's message. */
                                toolCalls?: {
                                    id: string;
                                    name: string;
                                    arguments: unknown;
                                    /** @description Must go back to the provider with the result, as Gemini's `thoughtSignature` must. */
                                    providerData?: {
                                        [key: string]: unknown;
                                    };
                                }[];
                                /** @description Of a tool's message: the call that it answers. */
                                toolCallId?: string;
                                isError?: boolean;
                                /** @description Of an assistant's message: the model that wrote it, which alone gets its reasoning back. */
                                origin?: {
                                    model: string;
                                    /** @description In the provider's own form. It may be signed, so leave it as it is. */
                                    reasoning?: {
                                        [key: string]: unknown;
                                    };
                                };
                            }[];
                            /** @description Of the messages' text. */
                            tokenCount: number;
                            /** @description The adapter's, in tokens. */
                            contextWindow: number;
                            /** @enum {string} */
                            tokenLimits: "within_bounds" | "trimmed" | "exceeded";
                            /** @description The sections that were shortened. */
                            trimmed: string[];
                            /** @description How many characters each of them lost, and how the lost text starts. */
                            cuts: {
                                section: string;
                                characters: number;
                                start: string;
                            }[];
                        };
                    };
                    validationResults: {
                        /** @description Whether every section reaches the model in some runtime. */
                        sectionConsistency: boolean;
                        /** @description Whether every adapter has a user message to send, within its window. */
                        adapterCompatibility: boolean;
                        /** @enum {string} */
                        tokenLimits: "within_bounds" | "trimmed" | "exceeded";
                    };
                };
            };
            /** @description Read an envelope as it was sent */
            getEnvelope: {
                input: {
                    envelopeId: string;
                    revision?: number;
                };
                output: {
                    id: string;
                    revision: number;
                    /** @description The live revision, if it has a release. */
                    released?: number;
                    envelope: components["schemas"]["Envelope"];
                };
            };
            /** @description Store a new revision of an envelope */
            replaceEnvelope: {
                input: {
                    envelopeId: string;
                    envelope: components["schemas"]["Envelope"];
                };
                output: {
                    envelopeId: string;
                    revision: number;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    /** Format: date-time */
                    registeredAt: string;
                    processedSections: {
                        desktop?: {
                            /** @enum {string} */
                            runtime: "desktop" | "cli" | "server";
                            /** @description What a person may see. */
                            finalContent: string;
                            hiddenContent: string;
                            /** @description What the model gets. */
                            messages: {
                                /** @enum {string} */
                                role: "system" | "user" | "assistant" | "tool";
                                content: string;
                                /** @description Of a user's or a tool's message: images, PDFs or text, as data URLs. */
                                attachments?: string[];
                                /** @description Of an assistant's message. */
                                toolCalls?: {
                                    id: string;
                                    name: string;
                                    arguments: unknown;
                                    /** @description Must go back to the provider with the result, as Gemini's `thoughtSignature` must. */
                                    providerData?: {
                                        [key: string]: unknown;
                                    };
                                }[];
                                /** @description Of a tool's message: the call that it answers. */
                                toolCallId?: string;
                                isError?: boolean;
                                /** @description Of an assistant's message: the model that wrote it, which alone gets its reasoning back. */
                                origin?: {
                                    model: string;
                                    /** @description In the provider's own form. It may be signed, so leave it as it is. */
                                    reasoning?: {
                                        [key: string]: unknown;
                                    };
                                };
                            }[];
                            /** @description Of the messages' text. */
                            tokenCount: number;
                            /** @description The adapter's, in tokens. */
                            contextWindow: number;
                            /** @enum {string} */
                            tokenLimits: "within_bounds" | "trimmed" | "exceeded";
                            /** @description The sections that were shortened. */
                            trimmed: string[];
                            /** @description How many characters each of them lost, and how the lost text starts. */
                            cuts: {
                                section: string;
                                characters: number;
                                start: string;
                            }[];
                        };
                        cli?: {
                            /** @enum {string} */
                            runtime: "desktop" | "cli" | "server";
                            /** @description What a person may see. */
                            finalContent: string;
                            hiddenContent: string;
                            /** @description What the model gets. */
                            messages: {
                                /** @enum {string} */
                                role: "system" | "user" | "assistant" | "tool";
                                content: string;
                                /** @description Of a user's or a tool's message: images, PDFs or text, as data URLs. */
                                attachments?: string[];
                                /** @description Of an assistant's message. */
                                toolCalls?: {
                                    id: string;
                                    name: string;
                                    arguments: unknown;
                                    /** @description Must go back to the provider with the result, as Gemini's `thoughtSignature` must. */
                                    providerData?: {
                                        [key: string]: unknown;
                                    };
                                }[];
                                /** @description Of a tool's message: the call that it answers. */
                                toolCallId?: string;
                                isError?: boolean;
                                /** @description Of an assistant's message: the model that wrote it, which alone gets its reasoning back. */
                                origin?: {
                                    model: string;
                                    /** @description In the provider's own form. It may be signed, so leave it as it is. */
                                    reasoning?: {
                                        [key: string]: unknown;
                                    };
                                };
                            }[];
                            /** @description Of the messages' text. */
                            tokenCount: number;
                            /** @description The adapter's, in tokens. */
                            contextWindow: number;
                            /** @enum {string} */
                            tokenLimits: "within_bounds" | "trimmed" | "exceeded";
                            /** @description The sections that were shortened. */
                            trimmed: string[];
                            /** @description How many characters each of them lost, and how the lost text starts. */
                            cuts: {
                                section: string;
                                characters: number;
                                start: string;
                            }[];
                        };
                        server?: {
                            /** @enum {string} */
                            runtime: "desktop" | "cli" | "server";
                            /** @description What a person may see. */
                            finalContent: string;
                            hiddenContent: string;
                            /** @description What the model gets. */
                            messages: {
                                /** @enum {string} */
                                role: "system" | "user" | "assistant" | "tool";
                                content: string;
                                /** @description Of a user's or a tool's message: images, PDFs or text, as data URLs. */
                                attachments?: string[];
                                /** @description Of an assistant's message. */
                                toolCalls?: {
                                    id: string;
                                    name: string;
                                    arguments: unknown;
                                    /** @description Must go back to the provider with the result, as Gemini's `thoughtSignature` must. */
                                    providerData?: {
                                        [key: string]: unknown;
                                    };
                                }[];
                                /** @description Of a tool's message: the call that it answers. */
                                toolCallId?: string;
                                isError?: boolean;
                                /** @description Of an assistant's message: the model that wrote it, which alone gets its reasoning back. */
                                origin?: {
                                    model: string;
                                    /** @description In the provider's own form. It may be signed, so leave it as it is. */
                                    reasoning?: {
                                        [key: string]: unknown;
                                    };
                                };
                            }[];
                            /** @description Of the messages' text. */
                            tokenCount: number;
                            /** @description The adapter's, in tokens. */
                            contextWindow: number;
                            /** @enum {string} */
                            tokenLimits: "within_bounds" | "trimmed" | "exceeded";
                            /** @description The sections that were shortened. */
                            trimmed: string[];
                            /** @description How many characters each of them lost, and how the lost text starts. */
                            cuts: {
                                section: string;
                                characters: number;
                                start: string;
                            }[];
                        };
                    };
                    validationResults: {
                        /** @description Whether every section reaches the model in some runtime. */
                        sectionConsistency: boolean;
                        /** @description Whether every adapter has a user message to send, within its window. */
                        adapterCompatibility: boolean;
                        /** @enum {string} */
                        tokenLimits: "within_bounds" | "trimmed" | "exceeded";
                    };
                };
            };
            /** @description Delete an envelope */
            deleteEnvelope: {
                input: {
                    envelopeId: string;
                    /** @description Refuse if another definition uses it. */
                    ifUnused?: boolean;
                };
                output: {
                    id: string;
                    revision: number;
                };
            };
            /** @description List the revisions of an envelope, newest first */
            listEnvelopeRevisions: {
                input: {
                    envelopeId: string;
                    /** @description Counted from 1. */
                    page?: number;
                    /** @description 20 by default. */
                    per_page?: number;
                    /** @description The `next_cursor` of the page before, in place of `page`. */
                    cursor?: string;
                };
                output: {
                    id: string;
                    name?: string;
                    description?: string;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    revision: number;
                    /** Format: date-time */
                    registeredAt: string;
                };
            };
            /** @description Fill an envelope, and adapt it to a runtime */
            renderEnvelope: {
                input: {
                    /** @description The envelope. */
                    envelopeId: string;
                    /** @enum {string} */
                    runtime?: "desktop" | "cli" | "server";
                    /** @description What the sections' templates read. */
                    variables?: {
                        [key: string]: unknown;
                    };
                };
                output: {
                    /** @enum {string} */
                    runtime: "desktop" | "cli" | "server";
                    /** @description What a person may see. */
                    finalContent: string;
                    hiddenContent: string;
                    /** @description What the model gets. */
                    messages: {
                        /** @enum {string} */
                        role: "system" | "user" | "assistant" | "tool";
                        content: string;
                        /** @description Of a user's or a tool's message: images, PDFs or text, as data URLs. */
                        attachments?: string[];
                        /** @description Of an assistant's message. */
                        toolCalls?: {
                            id: string;
                            name: string;
                            arguments: unknown;
                            /** @description Must go back to the provider with the result, as Gemini's `thoughtSignature` must. */
                            providerData?: {
                                [key: string]: unknown;
                            };
                        }[];
                        /** @description Of a tool's message: the call that it answers. */
                        toolCallId?: string;
                        isError?: boolean;
                        /** @description Of an assistant's message: the model that wrote it, which alone gets its reasoning back. */
                        origin?: {
                            model: string;
                            /** @description In the provider's own form. It may be signed, so leave it as it is. */
                            reasoning?: {
                                [key: string]: unknown;
                            };
                        };
                    }[];
                    /** @description Of the messages' text. */
                    tokenCount: number;
                    /** @description The adapter's, in tokens. */
                    contextWindow: number;
                    /** @enum {string} */
                    tokenLimits: "within_bounds" | "trimmed" | "exceeded";
                    /** @description The sections that were shortened. */
                    trimmed: string[];
                    /** @description How many characters each of them lost, and how the lost text starts. */
                    cuts: {
                        section: string;
                        characters: number;
                        start: string;
                    }[];
                };
            };
            /** @description Fill and adapt an envelope that is not stored */
            tryEnvelope: {
                input: {
                    envelope: components["schemas"]["Envelope"];
                    /** @enum {string} */
                    runtime?: "desktop" | "cli" | "server";
                    /** @description What the sections' templates read. */
                    variables?: {
                        [key: string]: unknown;
                    };
                };
                output: {
                    /** @enum {string} */
                    runtime: "desktop" | "cli" | "server";
                    /** @description What a person may see. */
                    finalContent: string;
                    hiddenContent: string;
                    /** @description What the model gets. */
                    messages: {
                        /** @enum {string} */
                        role: "system" | "user" | "assistant" | "tool";
                        content: string;
                        /** @description Of a user's or a tool's message: images, PDFs or text, as data URLs. */
                        attachments?: string[];
                        /** @description Of an assistant's message. */
                        toolCalls?: {
                            id: string;
                            name: string;
                            arguments: unknown;
                            /** @description Must go back to the provider with the result, as Gemini's `thoughtSignature` must. */
                            providerData?: {
                                [key: string]: unknown;
                            };
                        }[];
                        /** @description Of a tool's message: the call that it answers. */
                        toolCallId?: string;
                        isError?: boolean;
                        /** @description Of an assistant's message: the model that wrote it, which alone gets its reasoning back. */
                        origin?: {
                            model: string;
                            /** @description In the provider's own form. It may be signed, so leave it as it is. */
                            reasoning?: {
                                [key: string]: unknown;
                            };
                        };
                    }[];
                    /** @description Of the messages' text. */
                    tokenCount: number;
                    /** @description The adapter's, in tokens. */
                    contextWindow: number;
                    /** @enum {string} */
                    tokenLimits: "within_bounds" | "trimmed" | "exceeded";
                    /** @description The sections that were shortened. */
                    trimmed: string[];
                    /** @description How many characters each of them lost, and how the lost text starts. */
                    cuts: {
                        section: string;
                        characters: number;
                        start: string;
                    }[];
                };
            };
            /** @description Register a response schema */
            defineSchema: {
                input: {
                    /** @description Refuse an id that is taken. */
                    ifNew?: boolean;
                    schema: components["schemas"]["ResponseSchema"];
                };
                output: {
                    schemaId: string;
                    revision: number;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    /** Format: date-time */
                    registeredAt: string;
                    validationResult: {
                        valid: boolean;
                        fieldCount: number;
                        requiredFields: number;
                        optionalFields: number;
                    };
                    hydrationLibrary: {
                        packageName: string;
                        version: string;
                        installCommand: string;
                    };
                };
            };
            /** @description List the response schemas, by id */
            listSchemas: {
                input: {
                    /** @description Words in the id, name or description. */
                    search?: string;
                    /** @description Counted from 1. */
                    page?: number;
                    /** @description 20 by default. */
                    per_page?: number;
                    /** @description The `next_cursor` of the page before, in place of `page`. */
                    cursor?: string;
                };
                output: {
                    id: string;
                    name?: string;
                    description?: string;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    revision: number;
                    /** Format: date-time */
                    registeredAt: string;
                    /** @description The live revision, if it has a release. */
                    released?: number;
                };
            };
            /** @description Check a response schema without storing it */
            validateSchema: {
                input: {
                    schema: components["schemas"]["ResponseSchema"];
                };
                output: {
                    schemaId: string;
                    revision: number;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    /** Format: date-time */
                    registeredAt: string;
                    validationResult: {
                        valid: boolean;
                        fieldCount: number;
                        requiredFields: number;
                        optionalFields: number;
                    };
                    hydrationLibrary: {
                        packageName: string;
                        version: string;
                        installCommand: string;
                    };
                };
            };
            /** @description Read a response schema as it was sent */
            getSchema: {
                input: {
                    schemaId: string;
                    revision?: number;
                };
                output: {
                    id: string;
                    revision: number;
                    /** @description The live revision, if it has a release. */
                    released?: number;
                    schema: components["schemas"]["ResponseSchema"];
                    /** @description The fields as a JSON Schema. */
                    jsonSchema: {
                        [key: string]: unknown;
                    };
                };
            };
            /** @description Store a new revision of a response schema */
            replaceSchema: {
                input: {
                    schemaId: string;
                    schema: components["schemas"]["ResponseSchema"];
                };
                output: {
                    schemaId: string;
                    revision: number;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    /** Format: date-time */
                    registeredAt: string;
                    validationResult: {
                        valid: boolean;
                        fieldCount: number;
                        requiredFields: number;
                        optionalFields: number;
                    };
                    hydrationLibrary: {
                        packageName: string;
                        version: string;
                        installCommand: string;
                    };
                };
            };
            /** @description Delete a response schema */
            deleteSchema: {
                input: {
                    schemaId: string;
                    /** @description Refuse if another definition uses it. */
                    ifUnused?: boolean;
                };
                output: {
                    id: string;
                    revision: number;
                };
            };
            /** @description List the revisions of a response schema, newest first */
            listSchemaRevisions: {
                input: {
                    schemaId: string;
                    /** @description Counted from 1. */
                    page?: number;
                    /** @description 20 by default. */
                    per_page?: number;
                    /** @description The `next_cursor` of the page before, in place of `page`. */
                    cursor?: string;
                };
                output: {
                    id: string;
                    name?: string;
                    description?: string;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    revision: number;
                    /** Format: date-time */
                    registeredAt: string;
                };
            };
            /** @description The same as POST /templates/schemas */
            createTemplate: {
                input: {
                    /** @description Refuse an id that is taken. */
                    ifNew?: boolean;
                    schema: components["schemas"]["ResponseSchema"];
                };
                output: {
                    schemaId: string;
                    revision: number;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    /** Format: date-time */
                    registeredAt: string;
                    validationResult: {
                        valid: boolean;
                        fieldCount: number;
                        requiredFields: number;
                        optionalFields: number;
                    };
                    hydrationLibrary: {
                        packageName: string;
                        version: string;
                        installCommand: string;
                    };
                };
            };
            /** @description Turn data into a template response */
            generateResponse: {
                input: {
                    /** @description The response schema. */
                    schemaId: string;
                    /** @description A value for each field. */
                    data: {
                        [key: string]: unknown;
                    };
                    options?: {
                        /** @description True by default. */
                        includeMetadata?: boolean;
                        /** @description When false, invalid data is marked and not refused. */
                        validateResponse?: boolean;
                        /**
                         * @description `hydrated` adds the filled template.
                         * @enum {string}
                         */
                        format?: "structured" | "hydrated";
                    };
                };
                output: {
                    templateResponse: {
                        schemaId: string;
                        revision: number;
                        /** @description The schema's `version`, else its revision. */
                        schemaVersion: string;
                        /** Format: date-time */
                        generated: string;
                        template: {
                            [key: string]: string;
                        };
                        /** @description The value of each placeholder. */
                        placeholders: {
                            [key: string]: unknown;
                        };
                        /** @description The template, filled. */
                        hydrated?: {
                            [key: string]: unknown;
                        };
                        metadata?: {
                            tokenCount: number;
                            fieldValidation: {
                                [key: string]: {
                                    valid: boolean;
                                    errors?: string[];
                                    length?: number;
                                    /** @enum {string} */
                                    range?: "within_bounds" | "out_of_bounds";
                                    count?: number;
                                    /** @description Whether every declared property is there. */
                                    complete?: boolean;
                                };
                            };
                        };
                    };
                    hydrationInstructions: {
                        library: string;
                        method: string;
                        example: string;
                    };
                };
            };
            /** @description Download the hydration library, as an npm tarball */
            downloadHydrationLibrary: {
                input: Record<string, never>;
                output: unknown;
            };
            /** @description Register a prompt */
            registerPrompt: {
                input: {
                    /** @description Refuse an id that is taken. */
                    ifNew?: boolean;
                    definition: components["schemas"]["Prompt"];
                };
                output: {
                    promptId: string;
                    revision: number;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    /** Format: date-time */
                    registeredAt: string;
                };
            };
            /** @description List the prompts, by id */
            listPrompts: {
                input: {
                    /** @description Words in the id, name or description. */
                    search?: string;
                    /** @description Counted from 1. */
                    page?: number;
                    /** @description 20 by default. */
                    per_page?: number;
                    /** @description The `next_cursor` of the page before, in place of `page`. */
                    cursor?: string;
                };
                output: {
                    id: string;
                    name?: string;
                    description?: string;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    arguments?: {
                        name: string;
                        /** @enum {string} */
                        type?: "string" | "number" | "integer" | "boolean" | "array" | "object";
                        description?: string;
                        /** @description False by default: a missing argument is then null. */
                        required?: boolean;
                        default?: unknown;
                    }[];
                    revision: number;
                    /** Format: date-time */
                    registeredAt: string;
                    /** @description The live revision, if it has a release. */
                    released?: number;
                };
            };
            /** @description Check a prompt without storing it */
            validatePrompt: {
                input: {
                    definition: components["schemas"]["Prompt"];
                };
                output: {
                    promptId: string;
                    revision: number;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    /** Format: date-time */
                    registeredAt: string;
                };
            };
            /** @description Read a prompt as it was sent */
            getPrompt: {
                input: {
                    promptId: string;
                    revision?: number;
                    /** @description Also list the inputs that its templates read. */
                    inputs?: boolean;
                };
                output: {
                    id: string;
                    revision: number;
                    /** @description The live revision, if it has a release. */
                    released?: number;
                    definition: components["schemas"]["Prompt"];
                    inputs?: {
                        name: string;
                        /**
                         * @description `json` if it is looped over, or a member of it is read.
                         * @enum {string}
                         */
                        takes: "text" | "json";
                        /** @description It is only an optional argument of a prompt. */
                        isOptional: boolean;
                    }[];
                };
            };
            /** @description Store a new revision of a prompt */
            replacePrompt: {
                input: {
                    promptId: string;
                    definition: components["schemas"]["Prompt"];
                };
                output: {
                    promptId: string;
                    revision: number;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    /** Format: date-time */
                    registeredAt: string;
                };
            };
            /** @description Delete a prompt */
            deletePrompt: {
                input: {
                    promptId: string;
                    /** @description Refuse if another definition uses it. */
                    ifUnused?: boolean;
                };
                output: {
                    id: string;
                    revision: number;
                };
            };
            /** @description List the revisions of a prompt, newest first */
            listPromptRevisions: {
                input: {
                    promptId: string;
                    /** @description Counted from 1. */
                    page?: number;
                    /** @description 20 by default. */
                    per_page?: number;
                    /** @description The `next_cursor` of the page before, in place of `page`. */
                    cursor?: string;
                };
                output: {
                    id: string;
                    name?: string;
                    description?: string;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    arguments?: {
                        name: string;
                        /** @enum {string} */
                        type?: "string" | "number" | "integer" | "boolean" | "array" | "object";
                        description?: string;
                        /** @description False by default: a missing argument is then null. */
                        required?: boolean;
                        default?: unknown;
                    }[];
                    revision: number;
                    /** Format: date-time */
                    registeredAt: string;
                };
            };
            /** @description See the messages that a prompt would send */
            renderPrompt: {
                input: {
                    /** @description The prompt. */
                    promptId: string;
                    /** @description The prompt's arguments. */
                    inputs?: {
                        [key: string]: unknown;
                    };
                    /** @enum {string} */
                    runtime?: "desktop" | "cli" | "server";
                };
                output: {
                    messages: {
                        /** @enum {string} */
                        role: "system" | "user" | "assistant" | "tool";
                        content: string;
                        /** @description Of a user's or a tool's message: images, PDFs or text, as data URLs. */
                        attachments?: string[];
                        /** @description Of an assistant's message. */
                        toolCalls?: {
                            id: string;
                            name: string;
                            arguments: unknown;
                            /** @description Must go back to the provider with the result, as Gemini's `thoughtSignature` must. */
                            providerData?: {
                                [key: string]: unknown;
                            };
                        }[];
                        /** @description Of a tool's message: the call that it answers. */
                        toolCallId?: string;
                        isError?: boolean;
                        /** @description Of an assistant's message: the model that wrote it, which alone gets its reasoning back. */
                        origin?: {
                            model: string;
                            /** @description In the provider's own form. It may be signed, so leave it as it is. */
                            reasoning?: {
                                [key: string]: unknown;
                            };
                        };
                    }[];
                    tokenCount: number;
                };
            };
            /** @description Turn a prompt's chain into a workflow */
            migratePrompt: {
                input: {
                    /** @description The prompt. */
                    promptId: string;
                };
                output: {
                    definition: components["schemas"]["Workflow"];
                };
            };
            /** @description Register a suite */
            createSuite: {
                input: {
                    /** @description Refuse an id that is taken. */
                    ifNew?: boolean;
                    definition: components["schemas"]["Suite"];
                };
                output: {
                    suiteId: string;
                    revision: number;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    /** Format: date-time */
                    registeredAt: string;
                };
            };
            /** @description List the suites, by id */
            listSuites: {
                input: {
                    /** @description Words in the id, name or description. */
                    search?: string;
                    /** @description Counted from 1. */
                    page?: number;
                    /** @description 20 by default. */
                    per_page?: number;
                    /** @description The `next_cursor` of the page before, in place of `page`. */
                    cursor?: string;
                };
                output: {
                    id: string;
                    name?: string;
                    description?: string;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    /** @description What is tested: one of `workflowId`, `promptId` and `gateId`. */
                    workflowId?: string;
                    promptId?: string;
                    gateId?: string;
                    revision: number;
                    /** Format: date-time */
                    registeredAt: string;
                    /** @description The live revision, if it has a release. */
                    released?: number;
                };
            };
            /** @description Check a suite without storing it */
            validateSuite: {
                input: {
                    definition: components["schemas"]["Suite"];
                };
                output: {
                    suiteId: string;
                    revision: number;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    /** Format: date-time */
                    registeredAt: string;
                };
            };
            /** @description Read a suite as it was sent */
            getSuite: {
                input: {
                    suiteId: string;
                    revision?: number;
                };
                output: {
                    id: string;
                    revision: number;
                    /** @description The live revision, if it has a release. */
                    released?: number;
                    definition: components["schemas"]["Suite"];
                };
            };
            /** @description Store a new revision of a suite */
            replaceSuite: {
                input: {
                    suiteId: string;
                    definition: components["schemas"]["Suite"];
                };
                output: {
                    suiteId: string;
                    revision: number;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    /** Format: date-time */
                    registeredAt: string;
                };
            };
            /** @description Delete a suite */
            deleteSuite: {
                input: {
                    suiteId: string;
                    /** @description Refuse if another definition uses it. */
                    ifUnused?: boolean;
                };
                output: {
                    id: string;
                    revision: number;
                };
            };
            /** @description List the revisions of a suite, newest first */
            listSuiteRevisions: {
                input: {
                    suiteId: string;
                    /** @description Counted from 1. */
                    page?: number;
                    /** @description 20 by default. */
                    per_page?: number;
                    /** @description The `next_cursor` of the page before, in place of `page`. */
                    cursor?: string;
                };
                output: {
                    id: string;
                    name?: string;
                    description?: string;
                    /** @description Your own label. `POST` takes a new one as a new revision. */
                    version?: string;
                    /** @description What is tested: one of `workflowId`, `promptId` and `gateId`. */
                    workflowId?: string;
                    promptId?: string;
                    gateId?: string;
                    revision: number;
                    /** Format: date-time */
                    registeredAt: string;
                };
            };
            /** @description Add an execution to a suite, as a case */
            addSuiteCase: {
                input: {
                    suiteId: string;
                    executionId: string;
                    /** @description A condition, or a list of them, over `result`, `error`, `steps`, `inputs` and `metadata`. */
                    expect?: string | string[];
                };
                output: {
                    suiteId: string;
                    revision: number;
                    caseId: string;
                };
            };
            /** @description Run a suite's cases, in one variant or several */
            runSuite: {
                input: {
                    /** @description The suite. */
                    suiteId: string;
                    /** @description Hold the reply for up to this many milliseconds (55000 at most), while the status is `running`. */
                    wait?: number;
                    /** @description Each later one is compared with the first. */
                    variants?: {
                        name: string;
                        model?: string;
                        /**
                         * @description `latest` by default.
                         * @enum {string}
                         */
                        revisions?: "latest" | "released";
                    }[];
                    /** @description A case must pass each time. */
                    repeat?: number;
                    budget?: {
                        maxTokens?: number;
                        /** @description In the currency of the models' prices. */
                        maxCost?: number;
                    };
                };
                output: {
                    runId: string;
                    suiteId: string;
                    revision: number;
                    /** @enum {string} */
                    status: "running" | "waiting" | "paused" | "completed" | "failed" | "cancelled";
                    /** @description It completed, and its last variant is good enough. */
                    passed: boolean;
                    /** @description Why a completed run has not passed. */
                    reasons: string[];
                    error: {
                        /** @enum {string} */
                        kind: "rate_limit" | "unavailable" | "network" | "timeout" | "validation_error" | "tool_error" | "truncated" | "auth" | "bad_request" | "quota" | "refused" | "template_error" | "gate_failed" | "rejected" | "expired" | "child_failed" | "limit_exceeded" | "crashed" | "aborted";
                        message: string;
                    } | null;
                    /** Format: date-time */
                    startTime: string;
                    endTime: string | null;
                    repeat: number;
                    usage: {
                        inputTokens: number;
                        outputTokens: number;
                        /** @description Those of the input that the provider had cached. */
                        cachedTokens?: number;
                        cost: number;
                    };
                    variants: {
                        name: string;
                        model?: string;
                        cases: number;
                        /** @description The rates are shares of these. */
                        endedCases: number;
                        passedCases: number;
                        passRate: number;
                        /** @description Wilson's, at 95%. */
                        interval: number[];
                        firstTryRate: number;
                        falsePasses?: number;
                        falseFailures?: number;
                        usage: {
                            inputTokens: number;
                            outputTokens: number;
                            /** @description Those of the input that the provider had cached. */
                            cachedTokens?: number;
                            cost: number;
                        };
                        /** @description The revision of each definition that it uses, by id. A child shows its root's. */
                        revisions: {
                            workflows: {
                                [key: string]: number;
                            };
                            prompts: {
                                [key: string]: number;
                            };
                            gates: {
                                [key: string]: number;
                            };
                            envelopes: {
                                [key: string]: number;
                            };
                            schemas: {
                                [key: string]: number;
                            };
                        };
                    }[];
                    comparisons: {
                        name: string;
                        /** @description The cases that the first variant passes, and this one fails. */
                        regressed: string[];
                        fixed: string[];
                        /** @description Of the exact one-sided sign test that it is worse. */
                        pValue: number;
                    }[];
                };
            };
            /** @description List a suite's runs, newest first */
            listSuiteRuns: {
                input: {
                    suiteId: string;
                    /** @description Counted from 1. */
                    page?: number;
                    /** @description 20 by default. */
                    per_page?: number;
                    /** @description The `next_cursor` of the page before, in place of `page`. */
                    cursor?: string;
                };
                output: {
                    runId: string;
                    suiteId: string;
                    revision: number;
                    /** @enum {string} */
                    status: "running" | "waiting" | "paused" | "completed" | "failed" | "cancelled";
                    /** @description It completed, and its last variant is good enough. */
                    passed: boolean;
                    /** @description Why a completed run has not passed. */
                    reasons: string[];
                    error: {
                        /** @enum {string} */
                        kind: "rate_limit" | "unavailable" | "network" | "timeout" | "validation_error" | "tool_error" | "truncated" | "auth" | "bad_request" | "quota" | "refused" | "template_error" | "gate_failed" | "rejected" | "expired" | "child_failed" | "limit_exceeded" | "crashed" | "aborted";
                        message: string;
                    } | null;
                    /** Format: date-time */
                    startTime: string;
                    endTime: string | null;
                    repeat: number;
                    usage: {
                        inputTokens: number;
                        outputTokens: number;
                        /** @description Those of the input that the provider had cached. */
                        cachedTokens?: number;
                        cost: number;
                    };
                    variants: {
                        name: string;
                        model?: string;
                        cases: number;
                        /** @description The rates are shares of these. */
                        endedCases: number;
                        passedCases: number;
                        passRate: number;
                        /** @description Wilson's, at 95%. */
                        interval: number[];
                        firstTryRate: number;
                        falsePasses?: number;
                        falseFailures?: number;
                        usage: {
                            inputTokens: number;
                            outputTokens: number;
                            /** @description Those of the input that the provider had cached. */
                            cachedTokens?: number;
                            cost: number;
                        };
                        /** @description The revision of each definition that it uses, by id. A child shows its root's. */
                        revisions: {
                            workflows: {
                                [key: string]: number;
                            };
                            prompts: {
                                [key: string]: number;
                            };
                            gates: {
                                [key: string]: number;
                            };
                            envelopes: {
                                [key: string]: number;
                            };
                            schemas: {
                                [key: string]: number;
                            };
                        };
                    }[];
                    comparisons: {
                        name: string;
                        /** @description The cases that the first variant passes, and this one fails. */
                        regressed: string[];
                        fixed: string[];
                        /** @description Of the exact one-sided sign test that it is worse. */
                        pValue: number;
                    }[];
                };
            };
            /** @description Read what a suite's run has found */
            getSuiteRun: {
                input: {
                    /** @description From an earlier call. */
                    runId: string;
                    /** @description Hold the reply for up to this many milliseconds (55000 at most), while the status is `running`. */
                    wait?: number;
                };
                output: {
                    runId: string;
                    suiteId: string;
                    revision: number;
                    /** @enum {string} */
                    status: "running" | "waiting" | "paused" | "completed" | "failed" | "cancelled";
                    /** @description It completed, and its last variant is good enough. */
                    passed: boolean;
                    /** @description Why a completed run has not passed. */
                    reasons: string[];
                    error: {
                        /** @enum {string} */
                        kind: "rate_limit" | "unavailable" | "network" | "timeout" | "validation_error" | "tool_error" | "truncated" | "auth" | "bad_request" | "quota" | "refused" | "template_error" | "gate_failed" | "rejected" | "expired" | "child_failed" | "limit_exceeded" | "crashed" | "aborted";
                        message: string;
                    } | null;
                    /** Format: date-time */
                    startTime: string;
                    endTime: string | null;
                    repeat: number;
                    usage: {
                        inputTokens: number;
                        outputTokens: number;
                        /** @description Those of the input that the provider had cached. */
                        cachedTokens?: number;
                        cost: number;
                    };
                    variants: {
                        name: string;
                        model?: string;
                        cases: number;
                        /** @description The rates are shares of these. */
                        endedCases: number;
                        passedCases: number;
                        passRate: number;
                        /** @description Wilson's, at 95%. */
                        interval: number[];
                        firstTryRate: number;
                        falsePasses?: number;
                        falseFailures?: number;
                        usage: {
                            inputTokens: number;
                            outputTokens: number;
                            /** @description Those of the input that the provider had cached. */
                            cachedTokens?: number;
                            cost: number;
                        };
                        /** @description The revision of each definition that it uses, by id. A child shows its root's. */
                        revisions: {
                            workflows: {
                                [key: string]: number;
                            };
                            prompts: {
                                [key: string]: number;
                            };
                            gates: {
                                [key: string]: number;
                            };
                            envelopes: {
                                [key: string]: number;
                            };
                            schemas: {
                                [key: string]: number;
                            };
                        };
                    }[];
                    comparisons: {
                        name: string;
                        /** @description The cases that the first variant passes, and this one fails. */
                        regressed: string[];
                        fixed: string[];
                        /** @description Of the exact one-sided sign test that it is worse. */
                        pValue: number;
                    }[];
                };
            };
            /** @description List the cases of a run that have ended */
            listSuiteRunCases: {
                input: {
                    /** @description From an earlier call. */
                    runId: string;
                    passed?: boolean;
                    variant?: string;
                    caseId?: string;
                    /** @description Counted from 1. */
                    page?: number;
                    /** @description 20 by default. */
                    per_page?: number;
                    /** @description The `next_cursor` of the page before, in place of `page`. */
                    cursor?: string;
                };
                output: {
                    caseId: string;
                    variant: string;
                    passed: boolean;
                    reasons: string[];
                    /** @description The final result, or in a gate's suite the evaluation. */
                    result: unknown;
                    executionId: string | null;
                };
            };
            /** @description Cancel a suite's run */
            cancelSuiteRun: {
                input: {
                    /** @description From an earlier call. */
                    runId: string;
                    /** @description Hold the reply for up to this many milliseconds (55000 at most), while the status is `running`. */
                    wait?: number;
                };
                output: {
                    runId: string;
                    suiteId: string;
                    revision: number;
                    /** @enum {string} */
                    status: "running" | "waiting" | "paused" | "completed" | "failed" | "cancelled";
                    /** @description It completed, and its last variant is good enough. */
                    passed: boolean;
                    /** @description Why a completed run has not passed. */
                    reasons: string[];
                    error: {
                        /** @enum {string} */
                        kind: "rate_limit" | "unavailable" | "network" | "timeout" | "validation_error" | "tool_error" | "truncated" | "auth" | "bad_request" | "quota" | "refused" | "template_error" | "gate_failed" | "rejected" | "expired" | "child_failed" | "limit_exceeded" | "crashed" | "aborted";
                        message: string;
                    } | null;
                    /** Format: date-time */
                    startTime: string;
                    endTime: string | null;
                    repeat: number;
                    usage: {
                        inputTokens: number;
                        outputTokens: number;
                        /** @description Those of the input that the provider had cached. */
                        cachedTokens?: number;
                        cost: number;
                    };
                    variants: {
                        name: string;
                        model?: string;
                        cases: number;
                        /** @description The rates are shares of these. */
                        endedCases: number;
                        passedCases: number;
                        passRate: number;
                        /** @description Wilson's, at 95%. */
                        interval: number[];
                        firstTryRate: number;
                        falsePasses?: number;
                        falseFailures?: number;
                        usage: {
                            inputTokens: number;
                            outputTokens: number;
                            /** @description Those of the input that the provider had cached. */
                            cachedTokens?: number;
                            cost: number;
                        };
                        /** @description The revision of each definition that it uses, by id. A child shows its root's. */
                        revisions: {
                            workflows: {
                                [key: string]: number;
                            };
                            prompts: {
                                [key: string]: number;
                            };
                            gates: {
                                [key: string]: number;
                            };
                            envelopes: {
                                [key: string]: number;
                            };
                            schemas: {
                                [key: string]: number;
                            };
                        };
                    }[];
                    comparisons: {
                        name: string;
                        /** @description The cases that the first variant passes, and this one fails. */
                        regressed: string[];
                        fixed: string[];
                        /** @description Of the exact one-sided sign test that it is worse. */
                        pValue: number;
                    }[];
                };
            };
            /** @description Say which revision of a workflow is live */
            releaseWorkflow: {
                input: {
                    workflowId: string;
                    revision: number;
                    /** @description Another revision, for a share of the root executions. */
                    canary?: {
                        revision: number;
                        share: number;
                    } | null;
                    /** @description A suite that this release and later ones must pass. */
                    suiteId?: string | null;
                };
                output: {
                    id: string;
                    revision: number;
                    /** @description Null while the newest revision is live. */
                    releasedAt: string | null;
                    canary?: {
                        revision: number;
                        share: number;
                    };
                    suiteId?: string;
                    /** @description The nearest older revision that has been released. */
                    previous?: number;
                    /** @description Since the release: its revision's, then its canary's. */
                    figures: {
                        revision: number;
                        /** @description Those that have begun. */
                        executions: number;
                        successRate: number;
                        firstTryRate: number;
                        meanCost: number;
                    }[];
                };
            };
            /** @description See which revision of a workflow is live, and how it fares */
            getWorkflowRelease: {
                input: {
                    workflowId: string;
                };
                output: {
                    id: string;
                    revision: number;
                    /** @description Null while the newest revision is live. */
                    releasedAt: string | null;
                    canary?: {
                        revision: number;
                        share: number;
                    };
                    suiteId?: string;
                    /** @description The nearest older revision that has been released. */
                    previous?: number;
                    /** @description Since the release: its revision's, then its canary's. */
                    figures: {
                        revision: number;
                        /** @description Those that have begun. */
                        executions: number;
                        successRate: number;
                        firstTryRate: number;
                        meanCost: number;
                    }[];
                };
            };
            /** @description Make the newest revision of a workflow live again */
            deleteWorkflowRelease: {
                input: {
                    workflowId: string;
                };
                output: {
                    id: string;
                    revision: number;
                    /** @description Null while the newest revision is live. */
                    releasedAt: string | null;
                    canary?: {
                        revision: number;
                        share: number;
                    };
                    suiteId?: string;
                    /** @description The nearest older revision that has been released. */
                    previous?: number;
                    /** @description Since the release: its revision's, then its canary's. */
                    figures: {
                        revision: number;
                        /** @description Those that have begun. */
                        executions: number;
                        successRate: number;
                        firstTryRate: number;
                        meanCost: number;
                    }[];
                };
            };
            /** @description Say which revision of a gate is live */
            releaseGate: {
                input: {
                    gateId: string;
                    revision: number;
                    /** @description Another revision, for a share of the root executions. */
                    canary?: {
                        revision: number;
                        share: number;
                    } | null;
                    /** @description A suite that this release and later ones must pass. */
                    suiteId?: string | null;
                };
                output: {
                    id: string;
                    revision: number;
                    /** @description Null while the newest revision is live. */
                    releasedAt: string | null;
                    canary?: {
                        revision: number;
                        share: number;
                    };
                    suiteId?: string;
                    /** @description The nearest older revision that has been released. */
                    previous?: number;
                    /** @description Since the release: its revision's, then its canary's. */
                    figures: {
                        revision: number;
                        /** @description Those that have begun. */
                        executions: number;
                        successRate: number;
                        firstTryRate: number;
                        meanCost: number;
                    }[];
                };
            };
            /** @description See which revision of a gate is live, and how it fares */
            getGateRelease: {
                input: {
                    gateId: string;
                };
                output: {
                    id: string;
                    revision: number;
                    /** @description Null while the newest revision is live. */
                    releasedAt: string | null;
                    canary?: {
                        revision: number;
                        share: number;
                    };
                    suiteId?: string;
                    /** @description The nearest older revision that has been released. */
                    previous?: number;
                    /** @description Since the release: its revision's, then its canary's. */
                    figures: {
                        revision: number;
                        /** @description Those that have begun. */
                        executions: number;
                        successRate: number;
                        firstTryRate: number;
                        meanCost: number;
                    }[];
                };
            };
            /** @description Make the newest revision of a gate live again */
            deleteGateRelease: {
                input: {
                    gateId: string;
                };
                output: {
                    id: string;
                    revision: number;
                    /** @description Null while the newest revision is live. */
                    releasedAt: string | null;
                    canary?: {
                        revision: number;
                        share: number;
                    };
                    suiteId?: string;
                    /** @description The nearest older revision that has been released. */
                    previous?: number;
                    /** @description Since the release: its revision's, then its canary's. */
                    figures: {
                        revision: number;
                        /** @description Those that have begun. */
                        executions: number;
                        successRate: number;
                        firstTryRate: number;
                        meanCost: number;
                    }[];
                };
            };
            /** @description Say which revision of an envelope is live */
            releaseEnvelope: {
                input: {
                    envelopeId: string;
                    revision: number;
                    /** @description Another revision, for a share of the root executions. */
                    canary?: {
                        revision: number;
                        share: number;
                    } | null;
                    /** @description A suite that this release and later ones must pass. */
                    suiteId?: string | null;
                };
                output: {
                    id: string;
                    revision: number;
                    /** @description Null while the newest revision is live. */
                    releasedAt: string | null;
                    canary?: {
                        revision: number;
                        share: number;
                    };
                    suiteId?: string;
                    /** @description The nearest older revision that has been released. */
                    previous?: number;
                    /** @description Since the release: its revision's, then its canary's. */
                    figures: {
                        revision: number;
                        /** @description Those that have begun. */
                        executions: number;
                        successRate: number;
                        firstTryRate: number;
                        meanCost: number;
                    }[];
                };
            };
            /** @description See which revision of an envelope is live, and how it fares */
            getEnvelopeRelease: {
                input: {
                    envelopeId: string;
                };
                output: {
                    id: string;
                    revision: number;
                    /** @description Null while the newest revision is live. */
                    releasedAt: string | null;
                    canary?: {
                        revision: number;
                        share: number;
                    };
                    suiteId?: string;
                    /** @description The nearest older revision that has been released. */
                    previous?: number;
                    /** @description Since the release: its revision's, then its canary's. */
                    figures: {
                        revision: number;
                        /** @description Those that have begun. */
                        executions: number;
                        successRate: number;
                        firstTryRate: number;
                        meanCost: number;
                    }[];
                };
            };
            /** @description Make the newest revision of an envelope live again */
            deleteEnvelopeRelease: {
                input: {
                    envelopeId: string;
                };
                output: {
                    id: string;
                    revision: number;
                    /** @description Null while the newest revision is live. */
                    releasedAt: string | null;
                    canary?: {
                        revision: number;
                        share: number;
                    };
                    suiteId?: string;
                    /** @description The nearest older revision that has been released. */
                    previous?: number;
                    /** @description Since the release: its revision's, then its canary's. */
                    figures: {
                        revision: number;
                        /** @description Those that have begun. */
                        executions: number;
                        successRate: number;
                        firstTryRate: number;
                        meanCost: number;
                    }[];
                };
            };
            /** @description Say which revision of a response schema is live */
            releaseSchema: {
                input: {
                    schemaId: string;
                    revision: number;
                    /** @description Another revision, for a share of the root executions. */
                    canary?: {
                        revision: number;
                        share: number;
                    } | null;
                    /** @description A suite that this release and later ones must pass. */
                    suiteId?: string | null;
                };
                output: {
                    id: string;
                    revision: number;
                    /** @description Null while the newest revision is live. */
                    releasedAt: string | null;
                    canary?: {
                        revision: number;
                        share: number;
                    };
                    suiteId?: string;
                    /** @description The nearest older revision that has been released. */
                    previous?: number;
                    /** @description Since the release: its revision's, then its canary's. */
                    figures: {
                        revision: number;
                        /** @description Those that have begun. */
                        executions: number;
                        successRate: number;
                        firstTryRate: number;
                        meanCost: number;
                    }[];
                };
            };
            /** @description See which revision of a response schema is live, and how it fares */
            getSchemaRelease: {
                input: {
                    schemaId: string;
                };
                output: {
                    id: string;
                    revision: number;
                    /** @description Null while the newest revision is live. */
                    releasedAt: string | null;
                    canary?: {
                        revision: number;
                        share: number;
                    };
                    suiteId?: string;
                    /** @description The nearest older revision that has been released. */
                    previous?: number;
                    /** @description Since the release: its revision's, then its canary's. */
                    figures: {
                        revision: number;
                        /** @description Those that have begun. */
                        executions: number;
                        successRate: number;
                        firstTryRate: number;
                        meanCost: number;
                    }[];
                };
            };
            /** @description Make the newest revision of a response schema live again */
            deleteSchemaRelease: {
                input: {
                    schemaId: string;
                };
                output: {
                    id: string;
                    revision: number;
                    /** @description Null while the newest revision is live. */
                    releasedAt: string | null;
                    canary?: {
                        revision: number;
                        share: number;
                    };
                    suiteId?: string;
                    /** @description The nearest older revision that has been released. */
                    previous?: number;
                    /** @description Since the release: its revision's, then its canary's. */
                    figures: {
                        revision: number;
                        /** @description Those that have begun. */
                        executions: number;
                        successRate: number;
                        firstTryRate: number;
                        meanCost: number;
                    }[];
                };
            };
            /** @description Say which revision of a prompt is live */
            releasePrompt: {
                input: {
                    promptId: string;
                    revision: number;
                    /** @description Another revision, for a share of the root executions. */
                    canary?: {
                        revision: number;
                        share: number;
                    } | null;
                    /** @description A suite that this release and later ones must pass. */
                    suiteId?: string | null;
                };
                output: {
                    id: string;
                    revision: number;
                    /** @description Null while the newest revision is live. */
                    releasedAt: string | null;
                    canary?: {
                        revision: number;
                        share: number;
                    };
                    suiteId?: string;
                    /** @description The nearest older revision that has been released. */
                    previous?: number;
                    /** @description Since the release: its revision's, then its canary's. */
                    figures: {
                        revision: number;
                        /** @description Those that have begun. */
                        executions: number;
                        successRate: number;
                        firstTryRate: number;
                        meanCost: number;
                    }[];
                };
            };
            /** @description See which revision of a prompt is live, and how it fares */
            getPromptRelease: {
                input: {
                    promptId: string;
                };
                output: {
                    id: string;
                    revision: number;
                    /** @description Null while the newest revision is live. */
                    releasedAt: string | null;
                    canary?: {
                        revision: number;
                        share: number;
                    };
                    suiteId?: string;
                    /** @description The nearest older revision that has been released. */
                    previous?: number;
                    /** @description Since the release: its revision's, then its canary's. */
                    figures: {
                        revision: number;
                        /** @description Those that have begun. */
                        executions: number;
                        successRate: number;
                        firstTryRate: number;
                        meanCost: number;
                    }[];
                };
            };
            /** @description Make the newest revision of a prompt live again */
            deletePromptRelease: {
                input: {
                    promptId: string;
                };
                output: {
                    id: string;
                    revision: number;
                    /** @description Null while the newest revision is live. */
                    releasedAt: string | null;
                    canary?: {
                        revision: number;
                        share: number;
                    };
                    suiteId?: string;
                    /** @description The nearest older revision that has been released. */
                    previous?: number;
                    /** @description Since the release: its revision's, then its canary's. */
                    figures: {
                        revision: number;
                        /** @description Those that have begun. */
                        executions: number;
                        successRate: number;
                        firstTryRate: number;
                        meanCost: number;
                    }[];
                };
            };
            /** @description Say which revision of a suite is live */
            releaseSuite: {
                input: {
                    /** @description A suite that this release and later ones must pass. */
                    suiteId: string | null;
                    revision: number;
                    /** @description Another revision, for a share of the root executions. */
                    canary?: {
                        revision: number;
                        share: number;
                    } | null;
                };
                output: {
                    id: string;
                    revision: number;
                    /** @description Null while the newest revision is live. */
                    releasedAt: string | null;
                    canary?: {
                        revision: number;
                        share: number;
                    };
                    suiteId?: string;
                    /** @description The nearest older revision that has been released. */
                    previous?: number;
                    /** @description Since the release: its revision's, then its canary's. */
                    figures: {
                        revision: number;
                        /** @description Those that have begun. */
                        executions: number;
                        successRate: number;
                        firstTryRate: number;
                        meanCost: number;
                    }[];
                };
            };
            /** @description See which revision of a suite is live, and how it fares */
            getSuiteRelease: {
                input: {
                    suiteId: string;
                };
                output: {
                    id: string;
                    revision: number;
                    /** @description Null while the newest revision is live. */
                    releasedAt: string | null;
                    canary?: {
                        revision: number;
                        share: number;
                    };
                    suiteId?: string;
                    /** @description The nearest older revision that has been released. */
                    previous?: number;
                    /** @description Since the release: its revision's, then its canary's. */
                    figures: {
                        revision: number;
                        /** @description Those that have begun. */
                        executions: number;
                        successRate: number;
                        firstTryRate: number;
                        meanCost: number;
                    }[];
                };
            };
            /** @description Make the newest revision of a suite live again */
            deleteSuiteRelease: {
                input: {
                    suiteId: string;
                };
                output: {
                    id: string;
                    revision: number;
                    /** @description Null while the newest revision is live. */
                    releasedAt: string | null;
                    canary?: {
                        revision: number;
                        share: number;
                    };
                    suiteId?: string;
                    /** @description The nearest older revision that has been released. */
                    previous?: number;
                    /** @description Since the release: its revision's, then its canary's. */
                    figures: {
                        revision: number;
                        /** @description Those that have begun. */
                        executions: number;
                        successRate: number;
                        firstTryRate: number;
                        meanCost: number;
                    }[];
                };
            };
            /** @description Release the revisions that a passed run's last variant used, all or none */
            releaseSuiteRun: {
                input: {
                    /** @description From an earlier call. */
                    runId: string;
                };
                output: {
                    released: {
                        /** @enum {string} */
                        kind: "workflow" | "gate" | "envelope" | "schema" | "prompt" | "suite";
                        id: string;
                        revision: number;
                        /** @description False if it was the released revision already. */
                        changed: boolean;
                    }[];
                };
            };
            /** @description Check several definitions together, storing nothing */
            validateDefinitions: {
                input: {
                    workflows?: components["schemas"]["Workflow"][];
                    gates?: components["schemas"]["Gate"][];
                    envelopes?: components["schemas"]["Envelope"][];
                    schemas?: components["schemas"]["ResponseSchema"][];
                    prompts?: components["schemas"]["Prompt"][];
                    suites?: components["schemas"]["Suite"][];
                };
                output: {
                    valid: boolean;
                    problems: {
                        /** @description A JSON pointer. */
                        path: string;
                        message: string;
                    }[];
                    warnings: {
                        /** @description A JSON pointer. */
                        path: string;
                        message: string;
                    }[];
                };
            };
            /** @description Store several definitions, all or none */
            applyDefinitions: {
                input: {
                    workflows?: components["schemas"]["Workflow"][];
                    gates?: components["schemas"]["Gate"][];
                    envelopes?: components["schemas"]["Envelope"][];
                    schemas?: components["schemas"]["ResponseSchema"][];
                    prompts?: components["schemas"]["Prompt"][];
                    suites?: components["schemas"]["Suite"][];
                };
                output: {
                    definitions: {
                        /** @enum {string} */
                        kind: "workflow" | "gate" | "envelope" | "schema" | "prompt" | "suite";
                        id: string;
                        revision: number;
                        changed: boolean;
                    }[];
                };
            };
            /** @description Execute a workflow */
            executeWorkflow: {
                input: {
                    /** @description The workflow. */
                    workflowId: string;
                    /** @description Hold the reply for up to this many milliseconds (55000 at most), while the status is `running`. */
                    wait?: number;
                    /** @description What the workflow's templates read. */
                    inputs?: {
                        [key: string]: unknown;
                    };
                    /** @description To find the execution by. */
                    labels?: {
                        [key: string]: string;
                    };
                    executionOptions?: {
                        /** @description Ask before each step. By default only in the runtime `cli`. */
                        stepConfirmation?: boolean;
                        /** @description When false, gates are not evaluated and hold nothing back. */
                        gateValidation?: boolean;
                        /** @description For the whole execution, not counting time spent waiting or paused. */
                        timeout?: number;
                        /** @description When false, no step takes its answer from the cache. */
                        cache?: boolean;
                        /** @enum {string} */
                        runtime?: "desktop" | "cli" | "server";
                        model?: string;
                        budget?: {
                            maxTokens?: number;
                            /** @description In the currency of the models' prices. */
                            maxCost?: number;
                            /**
                             * @description `pause` by default.
                             * @enum {string}
                             */
                            onExceeded?: "pause" | "fail";
                        };
                        /** @description One key stays on one side of a canary. */
                        releaseKey?: string;
                    };
                };
                output: components["schemas"]["Execution"];
            };
            /** @description Execute a prompt: as one step, as its chain, or as its workflow */
            executePrompt: {
                input: {
                    /** @description The prompt. */
                    promptId: string;
                    /** @description Hold the reply for up to this many milliseconds (55000 at most), while the status is `running`. */
                    wait?: number;
                    /** @description What the workflow's templates read. */
                    inputs?: {
                        [key: string]: unknown;
                    };
                    /** @description To find the execution by. */
                    labels?: {
                        [key: string]: string;
                    };
                    executionOptions?: {
                        /** @description Ask before each step. By default only in the runtime `cli`. */
                        stepConfirmation?: boolean;
                        /** @description When false, gates are not evaluated and hold nothing back. */
                        gateValidation?: boolean;
                        /** @description For the whole execution, not counting time spent waiting or paused. */
                        timeout?: number;
                        /** @description When false, no step takes its answer from the cache. */
                        cache?: boolean;
                        /** @enum {string} */
                        runtime?: "desktop" | "cli" | "server";
                        model?: string;
                        budget?: {
                            maxTokens?: number;
                            /** @description In the currency of the models' prices. */
                            maxCost?: number;
                            /**
                             * @description `pause` by default.
                             * @enum {string}
                             */
                            onExceeded?: "pause" | "fail";
                        };
                        /** @description One key stays on one side of a canary. */
                        releaseKey?: string;
                    };
                    /** @enum {string} */
                    executionMode?: "auto" | "template" | "chain" | "workflow";
                };
                output: components["schemas"]["Execution"];
            };
            /** @description Start anew from an ended execution, keeping what it completed */
            forkExecution: {
                input: {
                    /** @description From an earlier call. */
                    executionId: string;
                    /** @description Hold the reply for up to this many milliseconds (55000 at most), while the status is `running`. */
                    wait?: number;
                    fromStep?: string;
                    /** @description Take the live revisions, and rerun what they change. */
                    useLatest?: boolean;
                    /** @description By step id: a result to complete it with, unjudged. Takes an editor. */
                    results?: {
                        [key: string]: unknown;
                    };
                };
                output: components["schemas"]["Execution"];
            };
            /** @description Tell what a fork would copy and what it would run, and start nothing */
            planFork: {
                input: {
                    /** @description From an earlier call. */
                    executionId: string;
                    fromStep?: string;
                    /** @description Take the live revisions, and rerun what they change. */
                    useLatest?: boolean;
                    /** @description The steps that `results` would name. */
                    changed?: string[];
                };
                output: {
                    /** @description Each after its dependencies. */
                    steps: {
                        stepId: string;
                        /**
                         * @description `runs_in_part` may copy some items or steps inside it. `reconsidered` was skipped, and may be again. `copied_if_same` runs only if a result that it reads turns out different.
                         * @enum {string}
                         */
                        outcome: "edited" | "runs" | "runs_in_part" | "reconsidered" | "copied_if_same" | "copied";
                        /**
                         * @description What it can be given in `results`. `json` is a list, or a value that fits its `responseSchema`.
                         * @enum {string}
                         */
                        takes: "anything" | "json" | "nothing";
                    }[];
                };
            };
            /** @description List the open tasks, oldest first */
            listTasks: {
                input: {
                    /** @enum {string} */
                    kind?: "approval" | "confirmation" | "escalation" | "prompt";
                    executionId?: string;
                    workflowId?: string;
                    /** @description As `name:value`. With several, an execution must have all. */
                    label?: string[];
                    /** @description When true, only those that the caller may answer. */
                    mine?: boolean;
                    /** @description Counted from 1. */
                    page?: number;
                    /** @description 20 by default. */
                    per_page?: number;
                    /** @description The `next_cursor` of the page before, in place of `page`. */
                    cursor?: string;
                };
                output: {
                    taskId: string;
                    /** @enum {string} */
                    kind: "approval" | "confirmation" | "escalation" | "prompt";
                    /** @description The root execution's. */
                    executionId: string;
                    workflowId: string;
                    stepId: string;
                    /** @description The step's id, with the child workflows and loop items that lead to it: `each/3`. */
                    path: string;
                    /** @description Of the item or round, inside a loop. */
                    index?: number;
                    /** @description The console page that answers it. */
                    url: string;
                    /** Format: date-time */
                    createdAt: string;
                    /** Format: date-time */
                    expiresAt?: string;
                    message?: string;
                    /** @description What an approval's `data` must fit. */
                    schema?: {
                        [key: string]: unknown;
                    };
                    approvers?: string[];
                    /** @description The model's call that approving makes. */
                    toolCall?: {
                        /** @description `server/tool`, or a lent workflow's name. */
                        tool: string;
                        arguments: {
                            [key: string]: unknown;
                        };
                    };
                    /** @description What a tool call's `arguments` must fit. */
                    argumentsSchema?: {
                        [key: string]: unknown;
                    };
                    /** @description Those that an answer cannot change. */
                    fixedArguments?: string[];
                    /** @description The call was approved before, and was cut off. */
                    mayHaveBeenMade?: boolean;
                    /** @description The step to confirm. */
                    step?: {
                        id: string;
                        type: string;
                    };
                    /** @description The conversation to answer. */
                    messages?: {
                        /** @enum {string} */
                        role: "system" | "user" | "assistant" | "tool";
                        content: string;
                        /** @description Of a user's or a tool's message: images, PDFs or text, as data URLs. */
                        attachments?: string[];
                        /** @description Of an assistant's message. */
                        toolCalls?: {
                            id: string;
                            name: string;
                            arguments: unknown;
                            /** @description Must go back to the provider with the result, as Gemini's `thoughtSignature` must. */
                            providerData?: {
                                [key: string]: unknown;
                            };
                        }[];
                        /** @description Of a tool's message: the call that it answers. */
                        toolCallId?: string;
                        isError?: boolean;
                        /** @description Of an assistant's message: the model that wrote it, which alone gets its reasoning back. */
                        origin?: {
                            model: string;
                            /** @description In the provider's own form. It may be signed, so leave it as it is. */
                            reasoning?: {
                                [key: string]: unknown;
                            };
                        };
                    }[];
                    /** @description The files of its messages, as data URLs. */
                    attachments?: string[];
                    /** @description What `result` must fit. */
                    jsonSchema?: {
                        [key: string]: unknown;
                    };
                    hints?: string[];
                    /** @description The result of `correctableStepId`, which a correction replaces. */
                    result?: unknown;
                    /** @description One for each of the step's gates, in order. */
                    evaluations?: {
                        gateId: string;
                        revision: number;
                        evaluationId: string;
                        passed: boolean;
                        overallScore: number;
                        /** Format: date-time */
                        timestamp: string;
                        passThreshold?: number;
                        requirements: {
                            requirementId: string;
                            passed: boolean;
                            score: number;
                            message: string;
                            weight: number;
                            required: boolean;
                            /** @description The figures behind the verdict; they depend on the requirement's type. */
                            details: {
                                [key: string]: unknown;
                            };
                        }[];
                        hints: string[];
                        nextActions: string[];
                        usage?: {
                            inputTokens: number;
                            outputTokens: number;
                            /** @description Those of the input that the provider had cached. */
                            cachedTokens?: number;
                            cost: number;
                        };
                    }[];
                    /** @description What the first gate that escalated has judged. */
                    content?: unknown;
                    evaluation?: {
                        gateId: string;
                        revision: number;
                        evaluationId: string;
                        passed: boolean;
                        overallScore: number;
                        /** Format: date-time */
                        timestamp: string;
                        passThreshold?: number;
                        requirements: {
                            requirementId: string;
                            passed: boolean;
                            score: number;
                            message: string;
                            weight: number;
                            required: boolean;
                            /** @description The figures behind the verdict; they depend on the requirement's type. */
                            details: {
                                [key: string]: unknown;
                            };
                        }[];
                        hints: string[];
                        nextActions: string[];
                        usage?: {
                            inputTokens: number;
                            outputTokens: number;
                            /** @description Those of the input that the provider had cached. */
                            cachedTokens?: number;
                            cost: number;
                        };
                    };
                    /** @description Its long parts are left out of a reply that has too many. Read the task on its own. */
                    abridged?: boolean;
                    /** @description The step whose result a `result` would replace. */
                    correctableStepId?: string;
                };
            };
            /** @description Read an open task */
            getTask: {
                input: {
                    /** @description From an execution's `tasks`. */
                    taskId: string;
                };
                output: {
                    taskId: string;
                    /** @enum {string} */
                    kind: "approval" | "confirmation" | "escalation" | "prompt";
                    /** @description The root execution's. */
                    executionId: string;
                    workflowId: string;
                    stepId: string;
                    /** @description The step's id, with the child workflows and loop items that lead to it: `each/3`. */
                    path: string;
                    /** @description Of the item or round, inside a loop. */
                    index?: number;
                    /** @description The console page that answers it. */
                    url: string;
                    /** Format: date-time */
                    createdAt: string;
                    /** Format: date-time */
                    expiresAt?: string;
                    message?: string;
                    /** @description What an approval's `data` must fit. */
                    schema?: {
                        [key: string]: unknown;
                    };
                    approvers?: string[];
                    /** @description The model's call that approving makes. */
                    toolCall?: {
                        /** @description `server/tool`, or a lent workflow's name. */
                        tool: string;
                        arguments: {
                            [key: string]: unknown;
                        };
                    };
                    /** @description What a tool call's `arguments` must fit. */
                    argumentsSchema?: {
                        [key: string]: unknown;
                    };
                    /** @description Those that an answer cannot change. */
                    fixedArguments?: string[];
                    /** @description The call was approved before, and was cut off. */
                    mayHaveBeenMade?: boolean;
                    /** @description The step to confirm. */
                    step?: {
                        id: string;
                        type: string;
                    };
                    /** @description The conversation to answer. */
                    messages?: {
                        /** @enum {string} */
                        role: "system" | "user" | "assistant" | "tool";
                        content: string;
                        /** @description Of a user's or a tool's message: images, PDFs or text, as data URLs. */
                        attachments?: string[];
                        /** @description Of an assistant's message. */
                        toolCalls?: {
                            id: string;
                            name: string;
                            arguments: unknown;
                            /** @description Must go back to the provider with the result, as Gemini's `thoughtSignature` must. */
                            providerData?: {
                                [key: string]: unknown;
                            };
                        }[];
                        /** @description Of a tool's message: the call that it answers. */
                        toolCallId?: string;
                        isError?: boolean;
                        /** @description Of an assistant's message: the model that wrote it, which alone gets its reasoning back. */
                        origin?: {
                            model: string;
                            /** @description In the provider's own form. It may be signed, so leave it as it is. */
                            reasoning?: {
                                [key: string]: unknown;
                            };
                        };
                    }[];
                    /** @description The files of its messages, as data URLs. */
                    attachments?: string[];
                    /** @description What `result` must fit. */
                    jsonSchema?: {
                        [key: string]: unknown;
                    };
                    hints?: string[];
                    /** @description The result of `correctableStepId`, which a correction replaces. */
                    result?: unknown;
                    /** @description One for each of the step's gates, in order. */
                    evaluations?: {
                        gateId: string;
                        revision: number;
                        evaluationId: string;
                        passed: boolean;
                        overallScore: number;
                        /** Format: date-time */
                        timestamp: string;
                        passThreshold?: number;
                        requirements: {
                            requirementId: string;
                            passed: boolean;
                            score: number;
                            message: string;
                            weight: number;
                            required: boolean;
                            /** @description The figures behind the verdict; they depend on the requirement's type. */
                            details: {
                                [key: string]: unknown;
                            };
                        }[];
                        hints: string[];
                        nextActions: string[];
                        usage?: {
                            inputTokens: number;
                            outputTokens: number;
                            /** @description Those of the input that the provider had cached. */
                            cachedTokens?: number;
                            cost: number;
                        };
                    }[];
                    /** @description What the first gate that escalated has judged. */
                    content?: unknown;
                    evaluation?: {
                        gateId: string;
                        revision: number;
                        evaluationId: string;
                        passed: boolean;
                        overallScore: number;
                        /** Format: date-time */
                        timestamp: string;
                        passThreshold?: number;
                        requirements: {
                            requirementId: string;
                            passed: boolean;
                            score: number;
                            message: string;
                            weight: number;
                            required: boolean;
                            /** @description The figures behind the verdict; they depend on the requirement's type. */
                            details: {
                                [key: string]: unknown;
                            };
                        }[];
                        hints: string[];
                        nextActions: string[];
                        usage?: {
                            inputTokens: number;
                            outputTokens: number;
                            /** @description Those of the input that the provider had cached. */
                            cachedTokens?: number;
                            cost: number;
                        };
                    };
                    /** @description Its long parts are left out of a reply that has too many. Read the task on its own. */
                    abridged?: boolean;
                    /** @description The step whose result a `result` would replace. */
                    correctableStepId?: string;
                };
            };
            /** @description Read what a task decides, and how it was closed */
            getTaskDetails: {
                input: {
                    /** @description From an execution's `tasks`. */
                    taskId: string;
                };
                output: {
                    task: {
                        taskId: string;
                        /** @enum {string} */
                        kind: "approval" | "confirmation" | "escalation" | "prompt";
                        /** @description The root execution's. */
                        executionId: string;
                        workflowId: string;
                        stepId: string;
                        /** @description The step's id, with the child workflows and loop items that lead to it: `each/3`. */
                        path: string;
                        /** @description Of the item or round, inside a loop. */
                        index?: number;
                        /** @description The console page that answers it. */
                        url: string;
                        /** Format: date-time */
                        createdAt: string;
                        /** Format: date-time */
                        expiresAt?: string;
                        message?: string;
                        /** @description What an approval's `data` must fit. */
                        schema?: {
                            [key: string]: unknown;
                        };
                        approvers?: string[];
                        /** @description The model's call that approving makes. */
                        toolCall?: {
                            /** @description `server/tool`, or a lent workflow's name. */
                            tool: string;
                            arguments: {
                                [key: string]: unknown;
                            };
                        };
                        /** @description What a tool call's `arguments` must fit. */
                        argumentsSchema?: {
                            [key: string]: unknown;
                        };
                        /** @description Those that an answer cannot change. */
                        fixedArguments?: string[];
                        /** @description The call was approved before, and was cut off. */
                        mayHaveBeenMade?: boolean;
                        /** @description The step to confirm. */
                        step?: {
                            id: string;
                            type: string;
                        };
                        /** @description The conversation to answer. */
                        messages?: {
                            /** @enum {string} */
                            role: "system" | "user" | "assistant" | "tool";
                            content: string;
                            /** @description Of a user's or a tool's message: images, PDFs or text, as data URLs. */
                            attachments?: string[];
                            /** @description Of an assistant's message. */
                            toolCalls?: {
                                id: string;
                                name: string;
                                arguments: unknown;
                                /** @description Must go back to the provider with the result, as Gemini's `thoughtSignature` must. */
                                providerData?: {
                                    [key: string]: unknown;
                                };
                            }[];
                            /** @description Of a tool's message: the call that it answers. */
                            toolCallId?: string;
                            isError?: boolean;
                            /** @description Of an assistant's message: the model that wrote it, which alone gets its reasoning back. */
                            origin?: {
                                model: string;
                                /** @description In the provider's own form. It may be signed, so leave it as it is. */
                                reasoning?: {
                                    [key: string]: unknown;
                                };
                            };
                        }[];
                        /** @description The files of its messages, as data URLs. */
                        attachments?: string[];
                        /** @description What `result` must fit. */
                        jsonSchema?: {
                            [key: string]: unknown;
                        };
                        hints?: string[];
                        /** @description The result of `correctableStepId`, which a correction replaces. */
                        result?: unknown;
                        /** @description One for each of the step's gates, in order. */
                        evaluations?: {
                            gateId: string;
                            revision: number;
                            evaluationId: string;
                            passed: boolean;
                            overallScore: number;
                            /** Format: date-time */
                            timestamp: string;
                            passThreshold?: number;
                            requirements: {
                                requirementId: string;
                                passed: boolean;
                                score: number;
                                message: string;
                                weight: number;
                                required: boolean;
                                /** @description The figures behind the verdict; they depend on the requirement's type. */
                                details: {
                                    [key: string]: unknown;
                                };
                            }[];
                            hints: string[];
                            nextActions: string[];
                            usage?: {
                                inputTokens: number;
                                outputTokens: number;
                                /** @description Those of the input that the provider had cached. */
                                cachedTokens?: number;
                                cost: number;
                            };
                        }[];
                        /** @description What the first gate that escalated has judged. */
                        content?: unknown;
                        evaluation?: {
                            gateId: string;
                            revision: number;
                            evaluationId: string;
                            passed: boolean;
                            overallScore: number;
                            /** Format: date-time */
                            timestamp: string;
                            passThreshold?: number;
                            requirements: {
                                requirementId: string;
                                passed: boolean;
                                score: number;
                                message: string;
                                weight: number;
                                required: boolean;
                                /** @description The figures behind the verdict; they depend on the requirement's type. */
                                details: {
                                    [key: string]: unknown;
                                };
                            }[];
                            hints: string[];
                            nextActions: string[];
                            usage?: {
                                inputTokens: number;
                                outputTokens: number;
                                /** @description Those of the input that the provider had cached. */
                                cachedTokens?: number;
                                cost: number;
                            };
                        };
                        /** @description Its long parts are left out of a reply that has too many. Read the task on its own. */
                        abridged?: boolean;
                        /** @description The step whose result a `result` would replace. */
                        correctableStepId?: string;
                    };
                    stepName?: string;
                    labels: {
                        [key: string]: string;
                    };
                    /** @description Those of the execution that the step is in, which may be a child. */
                    inputs: {
                        [key: string]: unknown;
                    };
                    /** @description Inside a `for_each`. */
                    item?: unknown;
                    /** @description The results that the step's `previous` is made of. */
                    previous: {
                        stepId: string;
                        /** @description Absent when it is too large to be here. */
                        result?: unknown;
                    }[];
                    /** @description The conversation that an escalated answer replied to. */
                    prompt?: {
                        /** @enum {string} */
                        role: "system" | "user" | "assistant" | "tool";
                        content: string;
                        /** @description Of a user's or a tool's message: images, PDFs or text, as data URLs. */
                        attachments?: string[];
                        /** @description Of an assistant's message. */
                        toolCalls?: {
                            id: string;
                            name: string;
                            arguments: unknown;
                            /** @description Must go back to the provider with the result, as Gemini's `thoughtSignature` must. */
                            providerData?: {
                                [key: string]: unknown;
                            };
                        }[];
                        /** @description Of a tool's message: the call that it answers. */
                        toolCallId?: string;
                        isError?: boolean;
                        /** @description Of an assistant's message: the model that wrote it, which alone gets its reasoning back. */
                        origin?: {
                            model: string;
                            /** @description In the provider's own form. It may be signed, so leave it as it is. */
                            reasoning?: {
                                [key: string]: unknown;
                            };
                        };
                    }[];
                    /** @description Why the caller may not answer such a task. */
                    refusal?: string;
                    /** @description Absent while the task is open. */
                    closing?: {
                        /**
                         * @description `cancelled` when its step ended first.
                         * @enum {string}
                         */
                        reason: "answered" | "expired" | "cancelled";
                        /** Format: date-time */
                        time: string;
                        by?: string;
                        answer?: {
                            /**
                             * @description For every kind but `prompt`.
                             * @enum {string}
                             */
                            decision?: "approve" | "reject";
                            comment?: string;
                            /** @description For an approval: what its `schema` asks for. */
                            data?: unknown;
                            /** @description For a tool call's approval: those to make it with, in place of the model's. */
                            arguments?: {
                                [key: string]: unknown;
                            };
                            /** @description For a confirmation: confirm all later steps too. */
                            rest?: boolean;
                            /** @description The answer to a prompt, or the correction of an escalated result. */
                            result?: unknown;
                        };
                    };
                };
            };
            /** @description Judge a correction with an escalation's gates, recording nothing */
            tryCorrection: {
                input: {
                    /** @description From an execution's `tasks`. */
                    taskId: string;
                    /** @description In place of the task's `result`. */
                    result: unknown;
                };
                output: {
                    /** @description Every gate passed it. */
                    passed: boolean;
                    evaluations: {
                        gateId: string;
                        revision: number;
                        evaluationId: string;
                        passed: boolean;
                        overallScore: number;
                        /** Format: date-time */
                        timestamp: string;
                        passThreshold?: number;
                        requirements: {
                            requirementId: string;
                            passed: boolean;
                            score: number;
                            message: string;
                            weight: number;
                            required: boolean;
                            /** @description The figures behind the verdict; they depend on the requirement's type. */
                            details: {
                                [key: string]: unknown;
                            };
                        }[];
                        hints: string[];
                        nextActions: string[];
                        usage?: {
                            inputTokens: number;
                            outputTokens: number;
                            /** @description Those of the input that the provider had cached. */
                            cachedTokens?: number;
                            cost: number;
                        };
                    }[];
                };
            };
            /** @description Answer a task */
            completeTask: {
                input: {
                    /** @description From an execution's `tasks`. */
                    taskId: string;
                    /** @description Hold the reply for up to this many milliseconds (55000 at most), while the status is `running`. */
                    wait?: number;
                    /**
                     * @description For every kind but `prompt`.
                     * @enum {string}
                     */
                    decision?: "approve" | "reject";
                    comment?: string;
                    /** @description For an approval: what its `schema` asks for. */
                    data?: unknown;
                    /** @description For a tool call's approval: those to make it with, in place of the model's. */
                    arguments?: {
                        [key: string]: unknown;
                    };
                    /** @description For a confirmation: confirm all later steps too. */
                    rest?: boolean;
                    /** @description The answer to a prompt, or the correction of an escalated result. */
                    result?: unknown;
                };
                output: components["schemas"]["Execution"];
            };
            /** @description Read an execution of a workflow */
            getWorkflowExecution: {
                input: {
                    /** @description The workflow. */
                    workflowId: string;
                    /** @description From an earlier call. */
                    executionId: string;
                    /** @description Hold the reply for up to this many milliseconds (55000 at most), while the status is `running`. */
                    wait?: number;
                };
                output: components["schemas"]["Execution"];
            };
            /** @description List a workflow's executions, newest first */
            listWorkflowExecutions: {
                input: {
                    workflowId: string;
                    /** @enum {string} */
                    status?: "running" | "waiting" | "paused" | "completed" | "failed" | "cancelled";
                    /** @description As `name:value`. With several, an execution must have all. */
                    label?: string[];
                    /** @description Started at this date or time, or later. UTC, unless it has an offset. */
                    since?: string;
                    /** @description Started before this date or time. */
                    until?: string;
                    /**
                     * @description Failed with this kind of error.
                     * @enum {string}
                     */
                    errorKind?: "rate_limit" | "unavailable" | "network" | "timeout" | "validation_error" | "tool_error" | "truncated" | "auth" | "bad_request" | "quota" | "refused" | "template_error" | "gate_failed" | "rejected" | "expired" | "child_failed" | "limit_exceeded" | "crashed" | "aborted";
                    /** @description Whether it ever had a fork, even one that has been erased. */
                    forked?: boolean;
                    /** @description Whether it waits for its turn in the queue. */
                    queued?: boolean;
                    /** @description A text in the inputs, the labels or the final result, in any case. */
                    q?: string;
                    /** @description Counted from 1. */
                    page?: number;
                    /** @description 20 by default. */
                    per_page?: number;
                    /** @description The `next_cursor` of the page before, in place of `page`. */
                    cursor?: string;
                };
                output: components["schemas"]["ExecutionSummary"];
            };
            /** @description See a workflow's success rate, durations and usage */
            getWorkflowMetrics: {
                input: {
                    workflowId: string;
                };
                output: {
                    executions: number;
                    completed: number;
                    failed: number;
                    cancelled: number;
                    /** @description Of those that completed or failed. */
                    successRate: number;
                    /** @description Of those that completed or failed, to within 1%. */
                    duration: {
                        p50: number;
                        p95: number;
                    };
                    usage: {
                        inputTokens: number;
                        outputTokens: number;
                        /** @description Those of the input that the provider had cached. */
                        cachedTokens?: number;
                        cost: number;
                    };
                    steps: {
                        [key: string]: {
                            completed: number;
                            failed: number;
                            skipped: number;
                            /** @description Attempts after the first, repairs included. */
                            retries: number;
                            meanDuration: number;
                            usage: {
                                inputTokens: number;
                                outputTokens: number;
                                /** @description Those of the input that the provider had cached. */
                                cachedTokens?: number;
                                cost: number;
                            };
                        };
                    };
                };
            };
            /** @description List or search root executions, newest first */
            listExecutions: {
                input: {
                    workflowId?: string;
                    /** @enum {string} */
                    status?: "running" | "waiting" | "paused" | "completed" | "failed" | "cancelled";
                    /** @description As `name:value`. With several, an execution must have all. */
                    label?: string[];
                    /** @description Started at this date or time, or later. UTC, unless it has an offset. */
                    since?: string;
                    /** @description Started before this date or time. */
                    until?: string;
                    /**
                     * @description Failed with this kind of error.
                     * @enum {string}
                     */
                    errorKind?: "rate_limit" | "unavailable" | "network" | "timeout" | "validation_error" | "tool_error" | "truncated" | "auth" | "bad_request" | "quota" | "refused" | "template_error" | "gate_failed" | "rejected" | "expired" | "child_failed" | "limit_exceeded" | "crashed" | "aborted";
                    /** @description Whether it ever had a fork, even one that has been erased. */
                    forked?: boolean;
                    /** @description Whether it waits for its turn in the queue. */
                    queued?: boolean;
                    /** @description A text in the inputs, the labels or the final result, in any case. */
                    q?: string;
                    /** @description Counted from 1. */
                    page?: number;
                    /** @description 20 by default. */
                    per_page?: number;
                    /** @description The `next_cursor` of the page before, in place of `page`. */
                    cursor?: string;
                };
                output: components["schemas"]["ExecutionSummary"];
            };
            /** @description Read an execution, with its results and open tasks */
            getExecution: {
                input: {
                    /** @description From an earlier call. */
                    executionId: string;
                    /** @description Hold the reply for up to this many milliseconds (55000 at most), while the status is `running`. */
                    wait?: number;
                };
                output: components["schemas"]["Execution"];
            };
            /** @description Erase an ended execution, and all that it stored */
            deleteExecution: {
                input: {
                    /** @description From an earlier call. */
                    executionId: string;
                };
                output: {
                    executionId: string;
                };
            };
            /** @description List each attempt's messages, answer and verdicts, oldest first */
            listAttempts: {
                input: {
                    /** @description From an earlier call. */
                    executionId: string;
                    /** @description Only those of this step, or of this item, as `each/3`. */
                    path?: string;
                    /** @description Counted from 1. */
                    page?: number;
                    /** @description 20 by default. */
                    per_page?: number;
                    /** @description The `next_cursor` of the page before, in place of `page`. */
                    cursor?: string;
                };
                output: {
                    stepId: string;
                    /** @description The step's id, with the child workflows and loop items that lead to it: `each/3`. */
                    path: string;
                    /** @description Of the item or round, inside a loop. */
                    index?: number;
                    attempt: number;
                    /** @enum {string} */
                    status: "running" | "waiting" | "completed" | "failed" | "rejected" | "corrected" | "expired" | "cancelled";
                    /** Format: date-time */
                    startTime: string;
                    endTime: string | null;
                    /** @description The step's model whose failure is the `error`, or else the last that was asked. */
                    model?: string;
                    messages: {
                        /** @enum {string} */
                        role: "system" | "user" | "assistant" | "tool";
                        content: string;
                        /** @description Of a user's or a tool's message: images, PDFs or text, as data URLs. */
                        attachments?: string[];
                        /** @description Of an assistant's message. */
                        toolCalls?: {
                            id: string;
                            name: string;
                            arguments: unknown;
                            /** @description Must go back to the provider with the result, as Gemini's `thoughtSignature` must. */
                            providerData?: {
                                [key: string]: unknown;
                            };
                        }[];
                        /** @description Of a tool's message: the call that it answers. */
                        toolCallId?: string;
                        isError?: boolean;
                        /** @description Of an assistant's message: the model that wrote it, which alone gets its reasoning back. */
                        origin?: {
                            model: string;
                            /** @description In the provider's own form. It may be signed, so leave it as it is. */
                            reasoning?: {
                                [key: string]: unknown;
                            };
                        };
                    }[];
                    /** @description What the model thought. No gate or later step sees it. */
                    reasoning?: string;
                    /** @description A model's text, or another step's result, whether or not a gate passed it. */
                    answer: unknown;
                    toolCalls: {
                        server?: string;
                        tool?: string;
                        arguments?: {
                            [key: string]: unknown;
                        };
                        result: string;
                        isError: boolean;
                        /**
                         * @description Only a guarded call has this, and what follows. It is listed from its start, with an empty `result`.
                         * @enum {string}
                         */
                        status?: "running" | "waiting" | "made" | "refused" | "rejected" | "expired" | "failed" | "cancelled";
                        evaluations?: {
                            gateId: string;
                            revision: number;
                            evaluationId: string;
                            passed: boolean;
                            overallScore: number;
                            /** Format: date-time */
                            timestamp: string;
                            passThreshold?: number;
                            requirements: {
                                requirementId: string;
                                passed: boolean;
                                score: number;
                                message: string;
                                weight: number;
                                required: boolean;
                                /** @description The figures behind the verdict; they depend on the requirement's type. */
                                details: {
                                    [key: string]: unknown;
                                };
                            }[];
                            hints: string[];
                            nextActions: string[];
                            usage?: {
                                inputTokens: number;
                                outputTokens: number;
                                /** @description Those of the input that the provider had cached. */
                                cachedTokens?: number;
                                cost: number;
                            };
                        }[];
                        /** @description A person's decision on it. */
                        review?: {
                            by: string;
                            comment?: string;
                            /** @enum {string} */
                            decision: "approve" | "reject";
                        };
                        /** @description The model's, where an approver changed them. */
                        proposedArguments?: {
                            [key: string]: unknown;
                        };
                        /** @description It was cut off after an approval. */
                        mayHaveBeenMade?: boolean;
                        /** @description A lent workflow's child. */
                        executionId?: string;
                    }[];
                    evaluations: {
                        gateId: string;
                        revision: number;
                        evaluationId: string;
                        passed: boolean;
                        overallScore: number;
                        /** Format: date-time */
                        timestamp: string;
                        passThreshold?: number;
                        requirements: {
                            requirementId: string;
                            passed: boolean;
                            score: number;
                            message: string;
                            weight: number;
                            required: boolean;
                            /** @description The figures behind the verdict; they depend on the requirement's type. */
                            details: {
                                [key: string]: unknown;
                            };
                        }[];
                        hints: string[];
                        nextActions: string[];
                        usage?: {
                            inputTokens: number;
                            outputTokens: number;
                            /** @description Those of the input that the provider had cached. */
                            cachedTokens?: number;
                            cost: number;
                        };
                    }[];
                    /** @description For a gate step: the results that it judged, by step id. */
                    judged?: {
                        [key: string]: unknown;
                    };
                    /** @description A person's decision on it. */
                    review?: {
                        by: string;
                        comment?: string;
                        /** @enum {string} */
                        decision: "approve" | "reject";
                    };
                    /** @description What a person put in the place of `answer`. */
                    corrected?: {
                        by: string;
                        comment?: string;
                        result: unknown;
                    };
                    /** @description One for each model that was tried or that judged: all that it used, and the error of its last call. */
                    calls: {
                        model: string;
                        isJudge: boolean;
                        usage: {
                            inputTokens: number;
                            outputTokens: number;
                            /** @description Those of the input that the provider had cached. */
                            cachedTokens?: number;
                            cost: number;
                        };
                        error?: {
                            /** @enum {string} */
                            kind: "rate_limit" | "unavailable" | "network" | "timeout" | "validation_error" | "tool_error" | "truncated" | "auth" | "bad_request" | "quota" | "refused" | "template_error" | "gate_failed" | "rejected" | "expired" | "child_failed" | "limit_exceeded" | "crashed" | "aborted";
                            message: string;
                        };
                    }[];
                    usage?: {
                        inputTokens: number;
                        outputTokens: number;
                        /** @description Those of the input that the provider had cached. */
                        cachedTokens?: number;
                        cost: number;
                    };
                    error: {
                        /** @enum {string} */
                        kind: "rate_limit" | "unavailable" | "network" | "timeout" | "validation_error" | "tool_error" | "truncated" | "auth" | "bad_request" | "quota" | "refused" | "template_error" | "gate_failed" | "rejected" | "expired" | "child_failed" | "limit_exceeded" | "crashed" | "aborted";
                        message: string;
                    } | null;
                };
            };
            /** @description List an execution's events, or follow them live */
            listEvents: {
                input: {
                    /** @description From an earlier call. */
                    executionId: string;
                    /** @description Counted from 1. */
                    page?: number;
                    /** @description 20 by default. */
                    per_page?: number;
                    /** @description The `next_cursor` of the page before, in place of `page`. */
                    cursor?: string;
                };
                output: {
                    /** @description From 1, without gaps. A `step.delta` has none. */
                    sequence?: number;
                    type: string;
                    /** Format: date-time */
                    time: string;
                    stepId?: string;
                    /** @description The step's id, with the child workflows and loop items that lead to it: `each/3`. */
                    path?: string;
                    /** @description Of the item or round, inside a loop. */
                    index?: number;
                } & {
                    [key: string]: unknown;
                };
            };
            /** @description Read the final result alone, whatever its size */
            getFinalResult: {
                input: {
                    /** @description From an earlier call. */
                    executionId: string;
                };
                output: {
                    result: unknown;
                    templateResponse?: unknown;
                };
            };
            /** @description Read one step's result alone, whatever its size */
            getStepResult: {
                input: {
                    /** @description From an earlier call. */
                    executionId: string;
                    stepId: string;
                };
                output: {
                    result: unknown;
                    templateResponse?: unknown;
                };
            };
            /** @description Read an execution's steps, with their types and dependencies */
            getExecutionGraph: {
                input: {
                    /** @description From an earlier call. */
                    executionId: string;
                };
                output: {
                    /** @description Each after its dependencies. */
                    steps: {
                        stepId: string;
                        type: string;
                        dependencies: string[];
                        finally?: boolean;
                    }[];
                };
            };
            /** @description List the items or rounds of an execution's loops that have begun */
            listLoopItems: {
                input: {
                    /** @description From an earlier call. */
                    executionId: string;
                    /** @description Only those of this loop: its id, or as `each/3` for an item that is a loop. */
                    path?: string;
                    /** @enum {string} */
                    status?: "pending" | "running" | "waiting" | "completed" | "failed" | "skipped" | "cancelled";
                    /** @description Only this item, as `each/3`, and with its `result`. */
                    item?: string;
                    /** @description Counted from 1. */
                    page?: number;
                    /** @description 20 by default. */
                    per_page?: number;
                    /** @description The `next_cursor` of the page before, in place of `page`. */
                    cursor?: string;
                };
                output: {
                    /** @description The step's id, with the child workflows and loop items that lead to it: `each/3`. */
                    path: string;
                    index: number;
                    type: string;
                    /** @enum {string} */
                    status: "pending" | "running" | "waiting" | "completed" | "failed" | "skipped" | "cancelled";
                    /**
                     * @description It is `completed`, but a person or a gate step said no, or nobody answered.
                     * @enum {string}
                     */
                    outcome?: "rejected" | "expired";
                    /** @description The retry or repair that is under way or awaited: its cause, and when it is due or began. */
                    retry?: {
                        attempt: number;
                        /** @enum {string} */
                        reason: "error" | "repair";
                        error: {
                            /** @enum {string} */
                            kind: "rate_limit" | "unavailable" | "network" | "timeout" | "validation_error" | "tool_error" | "truncated" | "auth" | "bad_request" | "quota" | "refused" | "template_error" | "gate_failed" | "rejected" | "expired" | "child_failed" | "limit_exceeded" | "crashed" | "aborted";
                            message: string;
                        };
                        /** Format: date-time */
                        time: string;
                    };
                    /** @description A person replaced its result, after an escalation. */
                    corrected?: {
                        by: string;
                        comment?: string;
                    };
                    /** @description A loop's items, or its rounds so far. */
                    items?: {
                        total: number;
                        ended: number;
                        failed: number;
                    };
                    /**
                     * @description Why a step that is `running` is held.
                     * @enum {string}
                     */
                    waitingFor?: "rate_limit" | "breaker" | "queue" | "retry";
                    duration: number;
                    timestamp: string | null;
                    attempts: number;
                    usage?: {
                        inputTokens: number;
                        outputTokens: number;
                        /** @description Those of the input that the provider had cached. */
                        cachedTokens?: number;
                        cost: number;
                    };
                    error?: {
                        /** @enum {string} */
                        kind: "rate_limit" | "unavailable" | "network" | "timeout" | "validation_error" | "tool_error" | "truncated" | "auth" | "bad_request" | "quota" | "refused" | "template_error" | "gate_failed" | "rejected" | "expired" | "child_failed" | "limit_exceeded" | "crashed" | "aborted";
                        message: string;
                    };
                    /** @description A loop's failed items. */
                    errors?: {
                        index: number;
                        /** @enum {string} */
                        kind: "rate_limit" | "unavailable" | "network" | "timeout" | "validation_error" | "tool_error" | "truncated" | "auth" | "bad_request" | "quota" | "refused" | "template_error" | "gate_failed" | "rejected" | "expired" | "child_failed" | "limit_exceeded" | "crashed" | "aborted";
                        message: string;
                    }[];
                    /** @description A workflow step's child. */
                    executionId?: string;
                    /** @description Kept from the execution that this one is a fork of. */
                    copied?: boolean;
                    /** @description Its answer came from the cache, and no model was asked. */
                    cached?: boolean;
                    /** @description The root execution that got that answer. */
                    cachedFrom?: string;
                    /** @description The key of its conversation. */
                    conversation?: string;
                    /** @description Its result was given in a fork, unjudged. */
                    edited?: {
                        by: string;
                    };
                    /** @description Its undo, taken together with those of its items and of its child's steps. */
                    undo?: {
                        /**
                         * @description `unknown` if nobody knows whether anything still stands, and `skipped` after `undo: false`.
                         * @enum {string}
                         */
                        status: "pending" | "running" | "completed" | "failed" | "unknown" | "skipped";
                        error?: {
                            /** @enum {string} */
                            kind: "rate_limit" | "unavailable" | "network" | "timeout" | "validation_error" | "tool_error" | "truncated" | "auth" | "bad_request" | "quota" | "refused" | "template_error" | "gate_failed" | "rejected" | "expired" | "child_failed" | "limit_exceeded" | "crashed" | "aborted";
                            message: string;
                        };
                    };
                    /** @description Only for an item that is asked for by `item`. */
                    result?: unknown;
                };
            };
            /** @description See runs, failures, duration and cost over time, and the requirements that fail most */
            getOverview: {
                input: {
                    /**
                     * @description The last 24 hours (the default), or the last 30 days of UTC.
                     * @enum {string}
                     */
                    period?: "hour" | "day";
                };
                output: {
                    /** @description The root executions that ended in each, oldest first. */
                    periods: {
                        /** Format: date-time */
                        start: string;
                        completed: number;
                        failed: number;
                        cancelled: number;
                        /** @description Of those that completed or failed. */
                        meanDuration: number;
                        /** @description With that of chats, and of gates evaluated on their own. */
                        cost: number;
                    }[];
                    /** @description The ten that have failed most often in those periods. */
                    requirements: {
                        gateId: string;
                        requirementId: string;
                        failed: number;
                        evaluations: number;
                    }[];
                };
            };
            /** @description Pause an execution: steps in flight finish, and none starts */
            pauseExecution: {
                input: {
                    /** @description From an earlier call. */
                    executionId: string;
                    /** @description Hold the reply for up to this many milliseconds (55000 at most), while the status is `running`. */
                    wait?: number;
                };
                output: components["schemas"]["Execution"];
            };
            /** @description Resume an execution, with a new budget if you like */
            resumeExecution: {
                input: {
                    /** @description From an earlier call. */
                    executionId: string;
                    /** @description Hold the reply for up to this many milliseconds (55000 at most), while the status is `running`. */
                    wait?: number;
                    budget?: {
                        maxTokens?: number;
                        /** @description In the currency of the models' prices. */
                        maxCost?: number;
                        /**
                         * @description `pause` by default.
                         * @enum {string}
                         */
                        onExceeded?: "pause" | "fail";
                    };
                };
                output: components["schemas"]["Execution"];
            };
            /** @description Send a signal, whose body becomes the result of a `signal` step */
            sendSignal: {
                input: {
                    /** @description From an earlier call. */
                    executionId: string;
                    name: string;
                    /** @description Hold the reply for up to this many milliseconds (55000 at most), while the status is `running`. */
                    wait?: number;
                    /** @description Any JSON. */
                    body?: unknown;
                };
                output: components["schemas"]["Execution"];
            };
            /** @description Cancel an execution, its children and their calls */
            cancelExecution: {
                input: {
                    /** @description From an earlier call. */
                    executionId: string;
                    /** @description Hold the reply for up to this many milliseconds (55000 at most), while the status is `running`. */
                    wait?: number;
                    /** @description When false, it ends at once, with no undo and no `finally`. Takes an editor. */
                    undo?: boolean;
                };
                output: components["schemas"]["Execution"];
            };
            /** @description Fork, cancel or erase all executions that match a filter */
            bulkExecutions: {
                input: {
                    /** @enum {string} */
                    action: "fork" | "cancel" | "erase";
                    /** @description As for the list of executions. It may not be empty. */
                    filter: {
                        workflowId?: string;
                        /** @enum {string} */
                        status?: "running" | "waiting" | "paused" | "completed" | "failed" | "cancelled";
                        /** @description As `name:value`. With several, an execution must have all. */
                        label?: string[];
                        /** @description Started at this date or time, or later. UTC, unless it has an offset. */
                        since?: string;
                        /** @description Started before this date or time. */
                        until?: string;
                        /**
                         * @description Failed with this kind of error.
                         * @enum {string}
                         */
                        errorKind?: "rate_limit" | "unavailable" | "network" | "timeout" | "validation_error" | "tool_error" | "truncated" | "auth" | "bad_request" | "quota" | "refused" | "template_error" | "gate_failed" | "rejected" | "expired" | "child_failed" | "limit_exceeded" | "crashed" | "aborted";
                        /** @description Whether it ever had a fork, even one that has been erased. */
                        forked?: boolean;
                        /** @description Whether it waits for its turn in the queue. */
                        queued?: boolean;
                        /** @description A text in the inputs, the labels or the final result, in any case. */
                        q?: string;
                    };
                    /** @description Only count. What would be done is then `remaining`. */
                    dryRun?: boolean;
                };
                output: {
                    /** @description The sum of the other three. */
                    matched: number;
                    /** @description At most 1000. */
                    done: number;
                    /** @description The action does not apply to them, or failed. */
                    skipped: number;
                    /** @description Not tried yet. Send the request again for them. */
                    remaining: number;
                    /** @description The first 20 for which the action was refused or failed. */
                    failures?: {
                        executionId: string;
                        code: string;
                        message: string;
                    }[];
                };
            };
            /** @description List the tokens and cost of executions, by model, workflow, day or label */
            listUsage: {
                input: {
                    /** @description `model` (the default), `workflow`, `day` or `label:<name>`. */
                    groupBy?: string;
                    workflowId?: string;
                    /** @description Started at this date or time, or later. UTC, unless it has an offset. */
                    since?: string;
                    /** @description Started before this date or time. */
                    until?: string;
                    /** @description Counted from 1. */
                    page?: number;
                    /** @description 20 by default. */
                    per_page?: number;
                    /** @description The `next_cursor` of the page before, in place of `page`. */
                    cursor?: string;
                };
                output: {
                    /** @description Null for the executions that lack the label. */
                    key: string | null;
                    inputTokens: number;
                    outputTokens: number;
                    cost: number;
                };
            };
            /** @description List a workflow's conversations, by their last turn, the latest first */
            listConversations: {
                input: {
                    workflowId: string;
                    /** @description Counted from 1. */
                    page?: number;
                    /** @description 20 by default. */
                    per_page?: number;
                    /** @description The `next_cursor` of the page before, in place of `page`. */
                    cursor?: string;
                };
                output: {
                    key: string;
                    turns: number;
                    /** Format: date-time */
                    time: string;
                };
            };
            /** @description Read a conversation's messages */
            getConversation: {
                input: {
                    workflowId: string;
                    /** @description What the step's `conversation` gave. */
                    key: string;
                    /** @description The `before` of an earlier reply. */
                    before?: number;
                    /** @description Also tell where each turn came from. */
                    turns?: boolean;
                };
                output: {
                    /** @description Those of the latest turns, oldest first. */
                    messages: {
                        /** @enum {string} */
                        role: "system" | "user" | "assistant" | "tool";
                        content: string;
                        /** @description Of a user's or a tool's message: images, PDFs or text, as data URLs. */
                        attachments?: string[];
                        /** @description Of an assistant's message. */
                        toolCalls?: {
                            id: string;
                            name: string;
                            arguments: unknown;
                            /** @description Must go back to the provider with the result, as Gemini's `thoughtSignature` must. */
                            providerData?: {
                                [key: string]: unknown;
                            };
                        }[];
                        /** @description Of a tool's message: the call that it answers. */
                        toolCallId?: string;
                        isError?: boolean;
                        /** @description Of an assistant's message: the model that wrote it, which alone gets its reasoning back. */
                        origin?: {
                            model: string;
                            /** @description In the provider's own form. It may be signed, so leave it as it is. */
                            reasoning?: {
                                [key: string]: unknown;
                            };
                        };
                    }[];
                    /** @description There are older turns. Send this to get them. */
                    before?: number;
                    turns?: {
                        /** @description The root execution's. */
                        executionId: string;
                        /** Format: date-time */
                        time: string;
                        /** @description How many of `messages` are its own. */
                        messages: number;
                    }[];
                };
            };
            /** @description Forget a conversation, so that its next step starts afresh */
            forgetConversation: {
                input: {
                    workflowId: string;
                    /** @description What the step's `conversation` gave. */
                    key: string;
                };
                output: {
                    /** @description How many turns it had. */
                    removed: number;
                };
            };
            /** @description Empty a workflow's cache, so that its steps ask their models again */
            emptyCache: {
                input: {
                    workflowId: string;
                };
                output: {
                    /** @description How many answers it held. */
                    removed: number;
                };
            };
            /** @description List the executions that wait for their turn, oldest first */
            listQueue: {
                input: {
                    workflowId?: string;
                    /** @description Counted from 1. */
                    page?: number;
                    /** @description 20 by default. */
                    per_page?: number;
                    /** @description The `next_cursor` of the page before, in place of `page`. */
                    cursor?: string;
                };
                output: {
                    executionId: string;
                    workflowId: string;
                    /** Format: date-time */
                    startTime: string;
                    labels: {
                        [key: string]: string;
                    };
                    concurrencyKey?: string;
                    trigger?: {
                        id: string;
                        /** @enum {string} */
                        kind: "schedule" | "hook";
                        /** Format: date-time */
                        time: string;
                    };
                    /**
                     * @description `trigger` while the one that started it is paused.
                     * @enum {string}
                     */
                    waitingFor: "place" | "trigger";
                };
            };
            /** @description List the schedules and the triggers on hooks, by workflow */
            listTriggers: {
                input: {
                    workflowId?: string;
                    /** @description Counted from 1. */
                    page?: number;
                    /** @description 20 by default. */
                    per_page?: number;
                    /** @description The `next_cursor` of the page before, in place of `page`. */
                    cursor?: string;
                };
                output: {
                    workflowId: string;
                    triggerId: string;
                    /** @enum {string} */
                    kind: "schedule" | "hook";
                    cron?: string;
                    timezone?: string;
                    hook?: string;
                    paused: boolean;
                    /** @description Null for a hook, and while it is paused. */
                    nextTime: string | null;
                    /** @description The `trigger.time` of the last execution that it started. */
                    lastTime: string | null;
                    /** @description Null again once that is erased. */
                    lastExecutionId: string | null;
                    /** @description That execution's status. */
                    lastStatus?: string;
                    /** @description Why it could not start its workflow when it last tried. */
                    error?: string;
                };
            };
            /** @description Pause a trigger: a schedule starts nothing, and a hook's executions stay queued */
            pauseTrigger: {
                input: {
                    workflowId: string;
                    triggerId: string;
                };
                output: {
                    workflowId: string;
                    triggerId: string;
                    /** @enum {string} */
                    kind: "schedule" | "hook";
                    cron?: string;
                    timezone?: string;
                    hook?: string;
                    paused: boolean;
                    /** @description Null for a hook, and while it is paused. */
                    nextTime: string | null;
                    /** @description The `trigger.time` of the last execution that it started. */
                    lastTime: string | null;
                    /** @description Null again once that is erased. */
                    lastExecutionId: string | null;
                    /** @description That execution's status. */
                    lastStatus?: string;
                    /** @description Why it could not start its workflow when it last tried. */
                    error?: string;
                };
            };
            /** @description Resume a trigger. A schedule goes on from now */
            resumeTrigger: {
                input: {
                    workflowId: string;
                    triggerId: string;
                };
                output: {
                    workflowId: string;
                    triggerId: string;
                    /** @enum {string} */
                    kind: "schedule" | "hook";
                    cron?: string;
                    timezone?: string;
                    hook?: string;
                    paused: boolean;
                    /** @description Null for a hook, and while it is paused. */
                    nextTime: string | null;
                    /** @description The `trigger.time` of the last execution that it started. */
                    lastTime: string | null;
                    /** @description Null again once that is erased. */
                    lastExecutionId: string | null;
                    /** @description That execution's status. */
                    lastStatus?: string;
                    /** @description Why it could not start its workflow when it last tried. */
                    error?: string;
                };
            };
            /** @description Start the workflows that listen to a hook */
            deliverToHook: {
                input: {
                    name: string;
                    /** @description What the triggers' templates see as `body`. */
                    body?: unknown;
                };
                output: {
                    executions: {
                        workflowId: string;
                        triggerId: string;
                        executionId?: string;
                        /** @description In place of `executionId`: why the trigger could not start its workflow. */
                        error?: {
                            /** @enum {string} */
                            code: "VALIDATION_FAILED" | "INVALID_FORMAT" | "INVALID_INPUT" | "UNAUTHORIZED" | "INVALID_API_KEY" | "INSUFFICIENT_PERMISSIONS" | "FORBIDDEN" | "NOT_FOUND" | "ALREADY_EXISTS" | "CONFLICT" | "INVALID_OPERATION" | "PROCESSING_FAILED" | "RATE_LIMIT_EXCEEDED" | "INTERNAL_SERVER_ERROR" | "EXTERNAL_SERVICE_ERROR" | "DATABASE_ERROR" | "UNAVAILABLE" | "TIMEOUT";
                            message: string;
                        };
                    }[];
                };
            };
            /** @description Ask a model, and have the gate judge and repair its answer */
            completeChatThroughGate: {
                input: {
                    /** @description The gate, as `id` or `id@revision`. */
                    gateId: string;
                    model: string;
                    messages: ({
                        /** @enum {string} */
                        role: "system" | "developer" | "user" | "assistant" | "tool" | "function";
                        content?: string | ({
                            type: string;
                            text?: string;
                            refusal?: string;
                            image_url?: {
                                url: string;
                            } & {
                                [key: string]: unknown;
                            };
                            file?: {
                                file_data?: string;
                            } & {
                                [key: string]: unknown;
                            };
                        } & {
                            [key: string]: unknown;
                        })[] | null;
                        tool_calls?: ({
                            id: string;
                            /** @enum {string} */
                            type?: "function";
                            function: {
                                name: string;
                                arguments: string;
                            } & {
                                [key: string]: unknown;
                            };
                        } & {
                            [key: string]: unknown;
                        })[] | null;
                        tool_call_id?: string | null;
                    } & {
                        [key: string]: unknown;
                    })[];
                    temperature?: number | null;
                    top_p?: number | null;
                    max_tokens?: number | null;
                    max_completion_tokens?: number | null;
                    stop?: string | string[] | null;
                    seed?: number | null;
                    /** @enum {string|null} */
                    reasoning_effort?: "none" | "minimal" | "low" | "medium" | "high" | "xhigh" | "max" | null;
                    response_format?: ({
                        /** @enum {string} */
                        type: "text" | "json_object" | "json_schema";
                        json_schema?: {
                            schema?: {
                                [key: string]: unknown;
                            };
                        } & {
                            [key: string]: unknown;
                        };
                    } & {
                        [key: string]: unknown;
                    }) | null;
                    tools?: ({
                        /** @enum {string} */
                        type: "function";
                        function: {
                            name: string;
                            description?: string | null;
                            parameters?: {
                                [key: string]: unknown;
                            } | null;
                        } & {
                            [key: string]: unknown;
                        };
                    } & {
                        [key: string]: unknown;
                    })[] | null;
                    tool_choice?: string | ({
                        function?: {
                            name: string;
                        } & {
                            [key: string]: unknown;
                        };
                    } & {
                        [key: string]: unknown;
                    }) | null;
                    /** @description Only 1. */
                    n?: number | null;
                    /** @description Send the answer in chunks, once it has passed. */
                    stream?: boolean | null;
                    stream_options?: ({
                        include_usage?: boolean | null;
                    } & {
                        [key: string]: unknown;
                    }) | null;
                    /** @description The gate's metadata, or more of the workflow's inputs. */
                    metadata?: {
                        [key: string]: unknown;
                    } | null;
                    /** @description Becomes the label `user`. */
                    user?: string | null;
                };
                output: unknown;
            };
            /** @description List the configured models that the caller may name */
            listGateModels: {
                input: {
                    /** @description The gate, as `id` or `id@revision`. */
                    gateId: string;
                };
                output: unknown;
            };
            /** @description Execute the workflow that `model` names, and answer with its final result */
            completeChatWithWorkflow: {
                input: {
                    model: string;
                    messages: ({
                        /** @enum {string} */
                        role: "system" | "developer" | "user" | "assistant" | "tool" | "function";
                        content?: string | ({
                            type: string;
                            text?: string;
                            refusal?: string;
                            image_url?: {
                                url: string;
                            } & {
                                [key: string]: unknown;
                            };
                            file?: {
                                file_data?: string;
                            } & {
                                [key: string]: unknown;
                            };
                        } & {
                            [key: string]: unknown;
                        })[] | null;
                        tool_calls?: ({
                            id: string;
                            /** @enum {string} */
                            type?: "function";
                            function: {
                                name: string;
                                arguments: string;
                            } & {
                                [key: string]: unknown;
                            };
                        } & {
                            [key: string]: unknown;
                        })[] | null;
                        tool_call_id?: string | null;
                    } & {
                        [key: string]: unknown;
                    })[];
                    temperature?: number | null;
                    top_p?: number | null;
                    max_tokens?: number | null;
                    max_completion_tokens?: number | null;
                    stop?: string | string[] | null;
                    seed?: number | null;
                    /** @enum {string|null} */
                    reasoning_effort?: "none" | "minimal" | "low" | "medium" | "high" | "xhigh" | "max" | null;
                    response_format?: ({
                        /** @enum {string} */
                        type: "text" | "json_object" | "json_schema";
                        json_schema?: {
                            schema?: {
                                [key: string]: unknown;
                            };
                        } & {
                            [key: string]: unknown;
                        };
                    } & {
                        [key: string]: unknown;
                    }) | null;
                    tools?: ({
                        /** @enum {string} */
                        type: "function";
                        function: {
                            name: string;
                            description?: string | null;
                            parameters?: {
                                [key: string]: unknown;
                            } | null;
                        } & {
                            [key: string]: unknown;
                        };
                    } & {
                        [key: string]: unknown;
                    })[] | null;
                    tool_choice?: string | ({
                        function?: {
                            name: string;
                        } & {
                            [key: string]: unknown;
                        };
                    } & {
                        [key: string]: unknown;
                    }) | null;
                    /** @description Only 1. */
                    n?: number | null;
                    /** @description Send the answer in chunks, once it has passed. */
                    stream?: boolean | null;
                    stream_options?: ({
                        include_usage?: boolean | null;
                    } & {
                        [key: string]: unknown;
                    }) | null;
                    /** @description The gate's metadata, or more of the workflow's inputs. */
                    metadata?: {
                        [key: string]: unknown;
                    } | null;
                    /** @description Becomes the label `user`. */
                    user?: string | null;
                };
                output: unknown;
            };
            /** @description List the workflows, as models */
            listWorkflowModels: {
                input: Record<string, never>;
                output: unknown;
            };
            /** @description Have a model take one turn, with tools if you like */
            chat: {
                input: {
                    messages: {
                        /** @enum {string} */
                        role: "system" | "user" | "assistant" | "tool";
                        content: string;
                        /** @description Of a user's or a tool's message: images, PDFs or text, as data URLs. */
                        attachments?: string[];
                        /** @description Of an assistant's message. */
                        toolCalls?: {
                            id: string;
                            name: string;
                            arguments: unknown;
                            /** @description Must go back to the provider with the result, as Gemini's `thoughtSignature` must. */
                            providerData?: {
                                [key: string]: unknown;
                            };
                        }[];
                        /** @description Of a tool's message: the call that it answers. */
                        toolCallId?: string;
                        isError?: boolean;
                        /** @description Of an assistant's message: the model that wrote it, which alone gets its reasoning back. */
                        origin?: {
                            model: string;
                            /** @description In the provider's own form. It may be signed, so leave it as it is. */
                            reasoning?: {
                                [key: string]: unknown;
                            };
                        };
                    }[];
                    model?: string;
                    /** @description What the model may call: each `server` or `server/tool`. */
                    tools?: string[];
                    temperature?: number;
                    maxTokens?: number;
                    /** @enum {string} */
                    reasoningEffort?: "none" | "minimal" | "low" | "medium" | "high";
                    topP?: number;
                    /** @description The answer ends before these. */
                    stop?: string | string[];
                    seed?: number;
                    /** @description Answer with an event stream: `delta`s of text, then `done` or `error`. */
                    stream?: boolean;
                };
                output: {
                    content: string;
                    /** @description The new ones, to send back next time. */
                    messages: {
                        /** @enum {string} */
                        role: "system" | "user" | "assistant" | "tool";
                        content: string;
                        /** @description Of a user's or a tool's message: images, PDFs or text, as data URLs. */
                        attachments?: string[];
                        /** @description Of an assistant's message. */
                        toolCalls?: {
                            id: string;
                            name: string;
                            arguments: unknown;
                            /** @description Must go back to the provider with the result, as Gemini's `thoughtSignature` must. */
                            providerData?: {
                                [key: string]: unknown;
                            };
                        }[];
                        /** @description Of a tool's message: the call that it answers. */
                        toolCallId?: string;
                        isError?: boolean;
                        /** @description Of an assistant's message: the model that wrote it, which alone gets its reasoning back. */
                        origin?: {
                            model: string;
                            /** @description In the provider's own form. It may be signed, so leave it as it is. */
                            reasoning?: {
                                [key: string]: unknown;
                            };
                        };
                    }[];
                    usage: {
                        inputTokens: number;
                        outputTokens: number;
                        /** @description Those of the input that the provider had cached. */
                        cachedTokens?: number;
                        cost: number;
                    };
                };
            };
            /** @description List the configured MCP servers' tools */
            listTools: {
                input: {
                    /** @description Counted from 1. */
                    page?: number;
                    /** @description 20 by default. */
                    per_page?: number;
                    /** @description The `next_cursor` of the page before, in place of `page`. */
                    cursor?: string;
                };
                output: {
                    server: string;
                    name: string;
                    description: string;
                    /** @description A JSON Schema. */
                    inputSchema: {
                        [key: string]: unknown;
                    };
                };
            };
            /** @description Call a tool */
            callTool: {
                input: {
                    server: string;
                    tool: string;
                    /** @description The tool's input. */
                    arguments?: {
                        [key: string]: unknown;
                    };
                };
                output: {
                    /** @description Its structured content, else its text. */
                    result: unknown;
                };
            };
            /** @description See that an MCP server answers, starting it if need be */
            pingToolServer: {
                input: {
                    server: string;
                };
                output: {
                    server: string;
                    latency: number;
                };
            };
            /** @description See who you are, and which operations you may call */
            getIdentity: {
                input: Record<string, never>;
                output: {
                    name: string;
                    roles: ("viewer" | "approver" | "runner" | "editor" | "admin")[];
                    /** @enum {string} */
                    runtime?: "desktop" | "cli" | "server";
                    workflows?: string[];
                    operations: string[];
                    /** @description The size of the largest request that you may send. */
                    bodyBytes?: number;
                };
            };
            /** @description Make an API key */
            createKey: {
                input: {
                    /** @description The actor, in the audit log and in `approvers`. */
                    name: string;
                    /** @enum {string} */
                    role: "viewer" | "approver" | "runner" | "editor" | "admin";
                    /** @enum {string} */
                    runtime?: "desktop" | "cli" | "server";
                    /** @description Confines the key to these workflows, their executions and their tasks. */
                    workflows?: string[];
                };
                output: {
                    keyId: string;
                    /** @description The actor, in the audit log and in `approvers`. */
                    name: string;
                    /** @enum {string} */
                    role: "viewer" | "approver" | "runner" | "editor" | "admin";
                    /** @enum {string} */
                    runtime?: "desktop" | "cli" | "server";
                    /** @description Confines the key to these workflows, their executions and their tasks. */
                    workflows?: string[];
                    /** Format: date-time */
                    createdAt: string;
                    createdBy: string;
                    key: string;
                };
            };
            /** @description List the keys that were made here, oldest first */
            listKeys: {
                input: {
                    /** @description Counted from 1. */
                    page?: number;
                    /** @description 20 by default. */
                    per_page?: number;
                    /** @description The `next_cursor` of the page before, in place of `page`. */
                    cursor?: string;
                };
                output: {
                    keyId: string;
                    /** @description The actor, in the audit log and in `approvers`. */
                    name: string;
                    /** @enum {string} */
                    role: "viewer" | "approver" | "runner" | "editor" | "admin";
                    /** @enum {string} */
                    runtime?: "desktop" | "cli" | "server";
                    /** @description Confines the key to these workflows, their executions and their tasks. */
                    workflows?: string[];
                    /** Format: date-time */
                    createdAt: string;
                    createdBy: string;
                };
            };
            /** @description Revoke a key, and end its open streams */
            revokeKey: {
                input: {
                    /** @description From an earlier call. It is not the key itself. */
                    keyId: string;
                };
                output: {
                    keyId: string;
                    /** @description The actor, in the audit log and in `approvers`. */
                    name: string;
                    /** @enum {string} */
                    role: "viewer" | "approver" | "runner" | "editor" | "admin";
                    /** @enum {string} */
                    runtime?: "desktop" | "cli" | "server";
                    /** @description Confines the key to these workflows, their executions and their tasks. */
                    workflows?: string[];
                    /** Format: date-time */
                    createdAt: string;
                    createdBy: string;
                };
            };
            /** @description List every change, decision and refusal, newest first */
            listAudit: {
                input: {
                    /** @description Counted from 1. */
                    page?: number;
                    /** @description 20 by default. */
                    per_page?: number;
                    /** @description The `next_cursor` of the page before, in place of `page`. */
                    cursor?: string;
                };
                output: {
                    id: string;
                    /** Format: date-time */
                    time: string;
                    actor: string;
                    operation: string;
                    /** @description The path of what it concerned. */
                    target: string;
                    /** @enum {string} */
                    outcome: "allowed" | "denied";
                    /** @description The error code, the decision, or what began or was stored. */
                    detail?: string;
                };
            };
            /** @description See that the process is alive */
            getHealth: {
                input: Record<string, never>;
                output: {
                    /** @constant */
                    status: "alive";
                };
            };
            /** @description See that the service can take work */
            getReadiness: {
                input: Record<string, never>;
                output: {
                    /** @constant */
                    status: "ready";
                };
            };
            /** @description See how each part of the service is doing */
            getStatus: {
                input: Record<string, never>;
                output: {
                    /** @enum {string} */
                    status: "healthy" | "degraded" | "unhealthy";
                    components: {
                        database: {
                            /** @enum {string} */
                            status: "healthy" | "degraded" | "unhealthy";
                            free_bytes?: number;
                        };
                        ai_service: {
                            /** @enum {string} */
                            status: "healthy" | "degraded" | "unhealthy";
                            model: string;
                            providers: {
                                [key: string]: {
                                    /** @enum {string} */
                                    status: "healthy" | "degraded" | "unhealthy";
                                };
                            };
                        };
                        services: {
                            /** @enum {string} */
                            status: "healthy" | "degraded" | "unhealthy";
                            services: {
                                [key: string]: {
                                    /** @enum {string} */
                                    status: "healthy" | "degraded" | "unhealthy";
                                };
                            };
                        };
                        mcp_servers: {
                            /** @enum {string} */
                            status: "healthy" | "degraded" | "unhealthy";
                            servers: {
                                [key: string]: {
                                    /** @enum {string} */
                                    status: "healthy" | "degraded" | "unhealthy";
                                };
                            };
                        };
                        engine: {
                            /** @enum {string} */
                            status: "healthy" | "degraded" | "unhealthy";
                            running_executions: number;
                            event_loop_lag_ms: number;
                        };
                        memory: {
                            /** @enum {string} */
                            status: "healthy" | "degraded" | "unhealthy";
                            used_bytes: number;
                            limit_bytes: number;
                            resident_bytes: number;
                        };
                    };
                    /** @description Over the last minute. */
                    metrics: {
                        active_requests: number;
                        avg_response_time_ms: number;
                        requests_per_minute: number;
                        /** @description The share of replies that were 5xx. */
                        error_rate: number;
                    };
                    version: {
                        api_version: string;
                        server_version: string;
                        /** Format: date-time */
                        build_timestamp: string;
                    };
                    /** @description Which of the optional parts are configured. */
                    capabilities: {
                        [key: string]: boolean;
                    };
                    alerts: {
                        /** @enum {string} */
                        alert: "breaker_open" | "failure_rate" | "event_loop_lag" | "low_disk" | "low_memory" | "temporal_unreachable" | "trigger_failed";
                        /** @description A breaker, as `provider/openai`, or a trigger, as `workflowId/triggerId`. */
                        subject?: string;
                        message: string;
                        /** Format: date-time */
                        since: string;
                    }[];
                };
            };
            /** @description Read the metrics, in Prometheus's text format */
            getMetrics: {
                input: Record<string, never>;
                output: unknown;
            };
            /** @description Follow every execution's events, gate evaluations and alerts */
            watchEvents: {
                input: {
                    /** @description Counted from 1. */
                    page?: number;
                    /** @description 20 by default. */
                    per_page?: number;
                    /** @description The `next_cursor` of the page before, in place of `page`. */
                    cursor?: string;
                };
                output: {
                    /** @enum {string} */
                    type: "execution.started" | "execution.admitted" | "execution.paused" | "execution.resumed" | "execution.closing" | "execution.completed" | "execution.failed" | "execution.cancelled" | "step.started" | "step.retrying" | "step.completed" | "step.failed" | "step.skipped" | "gate.evaluated" | "undo.started" | "undo.completed" | "undo.failed" | "task.created" | "task.completed" | "trigger.skipped" | "alert.raised" | "alert.cleared";
                    /** Format: date-time */
                    time: string;
                } & {
                    [key: string]: unknown;
                };
            };
            /** @description Write a consistent copy of the database, while serving */
            createBackup: {
                input: Record<string, never>;
                output: {
                    /** @description On the service's own disk. */
                    path: string;
                    bytes: number;
                };
            };
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type ChatCompletion = components['schemas']['ChatCompletion'];
export type ChatCompletionError = components['schemas']['ChatCompletionError'];
export type Envelope = components['schemas']['Envelope'];
export type Execution = components['schemas']['Execution'];
export type ExecutionSummary = components['schemas']['ExecutionSummary'];
export type Gate = components['schemas']['Gate'];
export type InnerStep = components['schemas']['InnerStep'];
export type Pagination = components['schemas']['Pagination'];
export type Prompt = components['schemas']['Prompt'];
export type RateLimit = components['schemas']['RateLimit'];
export type ResponseMeta = components['schemas']['ResponseMeta'];
export type ResponseSchema = components['schemas']['ResponseSchema'];
export type Step = components['schemas']['Step'];
export type Suite = components['schemas']['Suite'];
export type Undo = components['schemas']['Undo'];
export type Workflow = components['schemas']['Workflow'];
export type Operations = components['schemas']['Operations'];
export type $defs = Record<string, never>;
export type operations = Record<string, never>;
