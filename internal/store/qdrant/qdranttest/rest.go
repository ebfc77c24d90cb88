package qdranttest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	pb "github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// restCall is a REST request on its way to the gRPC services.
type restCall struct {
	context.Context
	collection string
	wait       *bool
	body       request
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	route := func(pattern, call string, handle func(restCall) (any, error)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			result, err := s.serve(call, r.Header.Get("api-key"), func() (any, error) {
				parsed, err := s.parse(r)
				if err != nil {
					return nil, err
				}
				return handle(parsed)
			})
			if call != healthCheck {
				result = object{"result": result, "status": "ok", "time": 0.001}
			}
			answer(w, result, err)
		})
	}
	collections := collectionService{Server: s}
	points := pointService{Server: s}
	route("GET /{$}", healthCheck, func(c restCall) (any, error) {
		reply, err := rootService{Server: s}.HealthCheck(c, nil)
		return object{"title": reply.GetTitle(), "version": reply.GetVersion()}, err
	})
	route("GET /collections", "Collections/List", func(restCall) (any, error) {
		list := []object{}
		for name := range s.collections {
			list = append(list, object{"name": name})
		}
		return object{"collections": list}, nil
	})
	route("GET /collections/{name}", "Collections/Get", func(c restCall) (any, error) {
		reply, err := collections.Get(c, &pb.GetCollectionInfoRequest{CollectionName: c.collection})
		return infoJSON(reply.GetResult()), err
	})
	route("PUT /collections/{name}", "Collections/Create", func(c restCall) (any, error) {
		reply, err := collections.Create(c,
			&pb.CreateCollection{CollectionName: c.collection, VectorsConfig: c.body.Vectors.config, HnswConfig: c.body.Graph})
		return reply.GetResult(), err
	})
	route("PATCH /collections/{name}", "Collections/Update", func(c restCall) (any, error) {
		reply, err := collections.Update(c,
			&pb.UpdateCollection{CollectionName: c.collection, VectorsConfig: c.body.Vectors.changes(), HnswConfig: c.body.Graph})
		return reply.GetResult(), err
	})
	route("DELETE /collections/{name}", "Collections/Delete", func(c restCall) (any, error) {
		reply, err := collections.Delete(c, &pb.DeleteCollection{CollectionName: c.collection})
		return reply.GetResult(), err
	})
	route("PUT /collections/{name}/index", "Points/CreateFieldIndex", func(c restCall) (any, error) {
		return updateJSON(points.CreateFieldIndex(c, &pb.CreateFieldIndexCollection{
			CollectionName: c.collection, Wait: c.wait,
			FieldName: c.body.FieldName, FieldType: c.body.FieldSchema.kind, FieldIndexParams: c.body.FieldSchema.params,
		}))
	})
	route("POST /collections/{name}/points", "Points/Get", func(c restCall) (any, error) {
		reply, err := points.Get(c, &pb.GetPoints{
			CollectionName: c.collection, Ids: idMessages(c.body.IDs),
			WithPayload: pb.NewWithPayload(c.body.WithPayload), WithVectors: pb.NewWithVectors(c.body.WithVector),
		})
		return pointsJSON(reply.GetResult()), err
	})
	route("POST /collections/{name}/points/scroll", "Points/Scroll", func(c restCall) (any, error) {
		reply, err := points.Scroll(c, &pb.ScrollPoints{
			CollectionName: c.collection, Filter: c.body.Filter.message(), Offset: c.body.Offset.id, Limit: c.body.Limit,
			WithPayload: pb.NewWithPayload(c.body.WithPayload), WithVectors: pb.NewWithVectors(c.body.WithVector),
		})
		return object{"points": pointsJSON(reply.GetResult()), "next_page_offset": idJSON(reply.GetNextPageOffset())}, err
	})
	route("PUT /collections/{name}/points", "Points/Upsert", func(c restCall) (any, error) {
		req, err := c.upsert()
		if err != nil {
			return nil, err
		}
		return updateJSON(points.Upsert(c, req))
	})
	type payloadMethod func(context.Context, *pb.SetPayloadPoints) (*pb.PointsOperationResponse, error)
	changePayload := func(method payloadMethod) func(restCall) (any, error) {
		return func(c restCall) (any, error) {
			selector, err := c.selector()
			if err != nil {
				return nil, err
			}
			return updateJSON(method(c,
				&pb.SetPayloadPoints{
					CollectionName: c.collection,
					Wait:           c.wait,
					Payload:        fieldMessages(c.body.Payload),
					PointsSelector: selector,
				}))
		}
	}
	route("POST /collections/{name}/points/payload", "Points/SetPayload", changePayload(points.SetPayload))
	route("PUT /collections/{name}/points/payload", "Points/OverwritePayload", changePayload(points.OverwritePayload))
	route("POST /collections/{name}/points/vectors/delete", "Points/DeleteVectors", func(c restCall) (any, error) {
		selector, err := c.selector()
		if err != nil {
			return nil, err
		}
		return updateJSON(points.DeleteVectors(c, &pb.DeletePointVectors{
			CollectionName: c.collection,
			Wait:           c.wait,
			PointsSelector: selector,
			Vectors:        &pb.VectorsSelector{Names: c.body.Vector},
		}))
	})
	route("POST /collections/{name}/points/delete", "Points/Delete", func(c restCall) (any, error) {
		selector, err := c.selector()
		if err != nil {
			return nil, err
		}
		return updateJSON(points.Delete(c, &pb.DeletePoints{CollectionName: c.collection, Wait: c.wait, Points: selector}))
	})
	return mux
}

func (s *Server) parse(r *http.Request) (restCall, error) {
	call := restCall{Context: r.Context(), collection: r.PathValue("name"), wait: new(r.URL.Query().Get("wait") == "true")}
	switch ordering := r.URL.Query().Get("ordering"); ordering {
	case "", "weak", "medium", "strong":
	default:
		return call, invalid("Deserialize error in query parameters: unknown variant `%s`", ordering)
	}
	if r.Method == http.MethodGet || r.Method == http.MethodDelete {
		return call, nil
	}
	body, err := io.ReadAll(r.Body)
	switch {
	case err != nil:
		return call, err
	case r.Header.Get("Content-Type") != "application/json":
		return call, invalid("Content type error")
	case len(body) > s.options.MaxBody:
		return call, invalid("Payload error: JSON payload (%d bytes) is larger than allowed (limit: %d bytes).",
			len(body), s.options.MaxBody)
	}
	return call, decode(body, &call.body)
}

// decode refuses unknown fields. Qdrant would ignore most of them, which hides a misspelt condition.
func decode[T any](data []byte, into *T) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	decoder.UseNumber()
	if err := decoder.Decode(into); err != nil {
		return invalid("Format error in JSON body: %v", err)
	}
	return nil
}

var httpStatus = map[codes.Code]int{
	codes.OK: http.StatusOK, codes.InvalidArgument: http.StatusBadRequest, codes.Unauthenticated: http.StatusUnauthorized,
	codes.PermissionDenied: http.StatusForbidden, codes.NotFound: http.StatusNotFound, codes.Unimplemented: http.StatusNotFound,
	codes.AlreadyExists: http.StatusConflict, codes.ResourceExhausted: http.StatusTooManyRequests,
	codes.DeadlineExceeded: http.StatusRequestTimeout, codes.Unavailable: http.StatusServiceUnavailable,
}

func answer(w http.ResponseWriter, result any, err error) {
	refusal := status.Convert(err)
	code := cmp.Or(httpStatus[refusal.Code()], http.StatusInternalServerError)
	switch refusal.Code() {
	case codes.OK:
	case codes.Unauthenticated, codes.Unimplemented:
		http.Error(w, refusal.Message(), code)
		return
	default:
		result = object{"status": object{"error": refusal.Message()}, "time": 0.001}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(result) // the client may have gone
}

func updateJSON(reply *pb.PointsOperationResponse, err error) (any, error) {
	return object{"operation_id": 1, "status": strings.ToLower(reply.GetResult().GetStatus().String())}, err
}
