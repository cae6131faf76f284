//go:build hosts

package hosts

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

type object = map[string]any

// toolCall is one turn of the model. One without a name ends the conversation.
type toolCall struct {
	namespace, name string
	input           any
}

// prompt is one request of the host.
type prompt struct {
	body  string // the whole request
	news  string // all text that the host has added since the model's last turn
	reply chan toolCall
}

// model is a model's API. It hands each request to the test, and answers with the turn that the test chooses.
type model struct {
	url     string
	prompts chan prompt
	count   atomic.Int64
}

// api is one vendor's protocol.
type api struct {
	pathEnd, historyField string
	isModels              func(item object) bool
	events                func(id string, call toolCall) []object
}

var apis = []api{
	{"/messages", "messages", func(item object) bool { return item["role"] == "assistant" }, anthropicEvents},
	{"/responses", "input", func(item object) bool { return strings.HasSuffix(fmt.Sprint(item["type"]), "_call") }, openAIEvents},
	{":streamGenerateContent", "contents", func(item object) bool { return item["role"] == "model" }, geminiEvents},
}

func newModel(t *testing.T) *model {
	m := &model{prompts: make(chan prompt)}
	server := httptest.NewServer(m)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	m.url = server.URL
	return m
}

// ServeHTTP is also the hosts' proxy, and so refuses whatever they try to fetch from elsewhere.
func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	which := slices.IndexFunc(apis, func(a api) bool { return strings.HasSuffix(r.URL.Path, a.pathEnd) })
	body, _ := io.ReadAll(r.Body)
	var request map[string]json.RawMessage
	if which < 0 || json.Unmarshal(body, &request) != nil {
		http.NotFound(w, r)
		return
	}
	var call toolCall
	// A request with neither our tools nor our instructions is a side task, such as finding a title for the conversation.
	if strings.Contains(string(body), "Each row is an anchor") || strings.Contains(string(body), "may be typing in them") {
		var history []object
		_ = json.Unmarshal(request[apis[which].historyField], &history)
		var news []string
		for _, item := range history {
			news = appendStrings(news, item)
			if apis[which].isModels(item) {
				news = nil
			}
		}
		reply := make(chan toolCall, 1)
		select {
		case m.prompts <- prompt{string(body), strings.Join(news, "\n"), reply}:
		case <-r.Context().Done():
			return
		}
		select {
		case call = <-reply:
		case <-r.Context().Done():
			return
		}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range apis[which].events(fmt.Sprint("turn_", m.count.Add(1)), call) {
		if kind, named := event["type"]; named {
			_, _ = fmt.Fprintf(w, "event: %s\n", kind)
		}
		_, _ = fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
}

func appendStrings(texts []string, value any) []string {
	switch value := value.(type) {
	case string:
		return append(texts, value)
	case []any:
		for _, item := range value {
			texts = appendStrings(texts, item)
		}
	case object:
		for _, item := range value {
			texts = appendStrings(texts, item)
		}
	}
	return texts
}

func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func anthropicEvents(id string, call toolCall) []object {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "Finished."}, "end_turn"
	if call.name != "" {
		block = object{"type": "tool_use", "id": id, "name": call.name, "input": object{}}
		delta = object{"type": "input_json_delta", "partial_json": encode(call.input)}
		stop = "tool_use"
	}
	usage := object{"input_tokens": 10, "output_tokens": 10}
	return []object{
		{"type": "message_start", "message": object{"id": id, "type": "message", "role": "assistant", "model": "scripted", "content": []any{}, "usage": usage}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		{"type": "message_stop"},
	}
}

func openAIEvents(id string, call toolCall) []object {
	item := object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": "Finished."}}}
	if script, isScript := call.input.(string); isScript {
		item = object{"type": "custom_tool_call", "call_id": id, "name": call.name, "input": script}
	} else if call.name != "" {
		item = object{"type": "function_call", "call_id": id, "namespace": call.namespace, "name": call.name, "arguments": encode(call.input)}
	}
	return []object{{"type": "response.output_item.done", "item": item}, {"type": "response.completed", "response": object{"id": id}}}
}

func geminiEvents(_ string, call toolCall) []object {
	part := object{"text": "Finished."}
	if call.name != "" {
		part = object{"functionCall": object{"name": call.name, "args": call.input}}
	}
	return []object{{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}}}}
}
