package qdrant

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	pb "github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc/codes"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/retry"
)

type restTransport struct {
	base   string
	key    config.Secret
	client retry.Client
}

func newREST(base string, key config.Secret, policy retry.Policy) *restTransport {
	policy.Service = "Qdrant at " + base
	return &restTransport{base: base, key: key, client: retry.Client{
		Policy:   policy,
		MaxReply: maxReply,
		// No wait helps a request that is larger than a minute's whole allowance.
		Final: func(status int, body []byte) bool {
			return status == http.StatusTooManyRequests && overSize.Match(body)
		},
	}}
}

func collectionPath(name string) string { return "/collections/" + url.PathEscape(name) }

// send returns the body of a successful answer. Body may be nil.
func (r *restTransport) send(ctx context.Context, method, path string, body object) ([]byte, error) {
	var encoded []byte
	if body != nil {
		var err error
		encoded, err = json.Marshal(body)
		if err != nil {
			return nil, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, r.base+path, bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	if key := r.key.Reveal(); key != "" {
		req.Header.Set("api-key", key)
	}
	resp, err := r.client.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	answer, err := io.ReadAll(resp.Body)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode != http.StatusOK {
		return nil, restRefusal(resp.StatusCode, answer)
	}
	return answer, nil
}

// restRefusal repeats only what stands in Qdrant's own error envelope: a proxy's page may echo the request.
func restRefusal(status int, body []byte) *refusal {
	var envelope struct {
		Status struct{ Error string }
	}
	_ = json.Unmarshal(body, &envelope) // any other body leaves it empty
	r := &refusal{codes.InvalidArgument, cmp.Or(envelope.Status.Error, fmt.Sprintf("%d %s", status, http.StatusText(status)))}
	switch {
	case status == http.StatusUnauthorized:
		r.code = codes.Unauthenticated
	case status == http.StatusForbidden:
		r.code = codes.PermissionDenied
	case status == http.StatusRequestEntityTooLarge:
		r.code = codes.OutOfRange
	case envelope.Status.Error == "":
		r.code = codes.Unimplemented
	case status == http.StatusNotFound:
		r.code = codes.NotFound
	}
	return r
}

// call returns the "result" of the answer.
func call[Result any](ctx context.Context, r *restTransport, method, path string, body object) (Result, error) {
	var envelope struct{ Result *Result }
	var none Result
	answer, err := r.send(ctx, method, path, body)
	if err != nil {
		return none, err
	}
	if json.Unmarshal(answer, &envelope) != nil || envelope.Result == nil {
		return none, errNoResult
	}
	return *envelope.Result, nil
}

var errNoResult = &refusal{codes.Unimplemented, "an answer without the expected result"}

// writeRequest is what every writing message has.
type writeRequest interface {
	GetCollectionName() string
	GetWait() bool
	GetOrdering() *pb.WriteOrdering
}

// update sends body to a path below the request's collection.
func (r *restTransport) update(ctx context.Context, method, path string, req writeRequest, body object) (pb.UpdateStatus, error) {
	query := fmt.Sprintf("?wait=%t&ordering=%s", req.GetWait(), strings.ToLower(req.GetOrdering().GetType().String()))
	result, err := call[struct{ Status string }](ctx, r, method, collectionPath(req.GetCollectionName())+path+query, body)
	return updateStatuses[result.Status], err
}

var updateStatuses = map[string]pb.UpdateStatus{
	"acknowledged": pb.UpdateStatus_Acknowledged,
	"completed":    pb.UpdateStatus_Completed,
	"wait_timeout": pb.UpdateStatus_WaitTimeout,
}

func (r *restTransport) version(ctx context.Context) (string, error) {
	answer, err := r.send(ctx, http.MethodGet, "/", nil)
	if err != nil {
		return "", err
	}
	var root struct{ Title, Version string }
	// A gateway may answer at the root itself, with its own version.
	if json.Unmarshal(answer, &root) != nil || !strings.Contains(strings.ToLower(root.Title), "qdrant") {
		return "", errNoResult
	}
	return root.Version, nil
}

func (r *restTransport) collections(ctx context.Context) ([]string, error) {
	result, err := call[struct{ Collections []struct{ Name string } }](ctx, r, http.MethodGet, "/collections", nil)
	var names []string
	for _, c := range result.Collections {
		names = append(names, c.Name)
	}
	return names, err
}

func (r *restTransport) info(ctx context.Context, collection string) (*pb.CollectionInfo, error) {
	result, err := call[restInfo](ctx, r, http.MethodGet, collectionPath(collection), nil)
	if err != nil {
		return nil, err
	}
	return result.message()
}

func (r *restTransport) create(ctx context.Context, req *pb.CreateCollection) error {
	vectors := object{}
	for name, params := range req.GetVectorsConfig().GetParamsMap().GetMap() {
		vectors[name] = object{"size": params.GetSize(), "distance": params.GetDistance().String(), "on_disk": params.GetOnDisk()}
	}
	body := object{"vectors": vectors}
	if req.HnswConfig != nil {
		body["hnsw_config"] = restGraph(req.HnswConfig)
	}
	_, err := call[bool](ctx, r, http.MethodPut, collectionPath(req.GetCollectionName()), body)
	return err
}

func (r *restTransport) reconfigure(ctx context.Context, req *pb.UpdateCollection) error {
	vectors := object{}
	for name, params := range req.GetVectorsConfig().GetParamsMap().GetMap() {
		vectors[name] = object{"on_disk": params.GetOnDisk()}
	}
	body := object{"vectors": vectors, "hnsw_config": restGraph(req.GetHnswConfig())}
	_, err := call[bool](ctx, r, http.MethodPatch, collectionPath(req.GetCollectionName()), body)
	return err
}

func restGraph(graph *pb.HnswConfigDiff) object {
	return object{"m": graph.GetM(), "payload_m": graph.GetPayloadM()}
}

func (r *restTransport) drop(ctx context.Context, collection string) error {
	_, err := call[bool](ctx, r, http.MethodDelete, collectionPath(collection), nil)
	return err
}

func (r *restTransport) index(ctx context.Context, req *pb.CreateFieldIndexCollection) (pb.UpdateStatus, error) {
	kind := strings.ToLower(strings.TrimPrefix(req.GetFieldType().String(), "FieldType"))
	schema := object{"type": kind, "enable_hnsw": false}
	if req.GetFieldIndexParams().GetKeywordIndexParams().GetIsTenant() {
		schema = object{"type": kind, "is_tenant": true}
	}
	body := object{"field_name": req.GetFieldName(), "field_schema": schema}
	return r.update(ctx, http.MethodPut, "/index", req, body)
}

func (r *restTransport) get(ctx context.Context, req *pb.GetPoints) ([]*pb.RetrievedPoint, error) {
	result, err := call[[]restPoint](ctx, r, http.MethodPost, collectionPath(req.GetCollectionName())+"/points", object{
		"ids":          restIDs(req.GetIds()),
		"with_payload": req.GetWithPayload().GetEnable(),
		"with_vector":  req.GetWithVectors().GetEnable(),
	})
	if err != nil {
		return nil, err
	}
	return retrievedPoints(result)
}

func (r *restTransport) scroll(ctx context.Context, req *pb.ScrollPoints) (*pb.ScrollResponse, error) {
	body := object{
		"limit":        req.GetLimit(),
		"with_payload": req.GetWithPayload().GetEnable(),
		"with_vector":  req.GetWithVectors().GetEnable(),
	}
	if req.Filter != nil {
		body["filter"] = restFilter(req.Filter)
	}
	if req.Offset != nil {
		body["offset"] = restID{req.Offset}
	}
	result, err := call[struct {
		Points []restPoint
		Next   restID `json:"next_page_offset"`
	}](ctx, r, http.MethodPost, collectionPath(req.GetCollectionName())+"/points/scroll", body)
	if err != nil {
		return nil, err
	}
	if result.Points == nil {
		return nil, errNoResult
	}
	points, err := retrievedPoints(result.Points)
	return &pb.ScrollResponse{Result: points, NextPageOffset: result.Next.id}, err
}

func (r *restTransport) upsert(ctx context.Context, req *pb.UpsertPoints) (pb.UpdateStatus, error) {
	points := make([]object, len(req.GetPoints()))
	for i, p := range req.GetPoints() {
		vectors := map[string][]float32{}
		for name, vector := range p.GetVectors().GetVectors().GetVectors() {
			vectors[name] = vector.GetDense().GetData()
		}
		points[i] = object{"id": restID{p.GetId()}, "payload": plainObject(p.GetPayload()), "vector": vectors}
	}
	body := object{"points": points}
	if req.UpdateFilter != nil {
		body["update_filter"] = restFilter(req.UpdateFilter)
	}
	switch req.GetUpdateMode() {
	case pb.UpdateMode_InsertOnly:
		body["update_mode"] = "insert_only"
	case pb.UpdateMode_UpdateOnly:
		body["update_mode"] = "update_only"
	}
	return r.update(ctx, http.MethodPut, "/points", req, body)
}

func (r *restTransport) deleteVectors(ctx context.Context, req *pb.DeletePointVectors) (pb.UpdateStatus, error) {
	body := restSelector(req.GetPointsSelector())
	body["vector"] = req.GetVectors().GetNames()
	return r.update(ctx, http.MethodPost, "/points/vectors/delete", req, body)
}

func (r *restTransport) delete(ctx context.Context, req *pb.DeletePoints) (pb.UpdateStatus, error) {
	return r.update(ctx, http.MethodPost, "/points/delete", req, restSelector(req.GetPoints()))
}

func (r *restTransport) close() error { return nil }
