package kafkain

import (
	"errors"
	"fmt"

	"shopstream/commands"
	"shopstream/domain"
)

// recordWhole is RecordActivity for records of several facts, of which all count or none.
type recordWhole struct {
	commands.RecordActivity
	// ends says, for each record, where its facts end.
	ends []int
}

func (c recordWhole) Decide(d *commands.Decision) (summary commands.ActivitySummary, err error) {
	start := 0
	for index, end := range c.ends {
		var whole commands.ActivitySummary
		facts := commands.RecordActivity{Activities: c.Activities[start:end], Partial: true}
		refused := d.Attempt(func() error {
			whole, err = facts.Decide(d)
			return faultOf(whole, len(facts.Activities))
		})
		switch refusal, isRefusal := errors.AsType[domain.Refusal](refused); {
		case err != nil:
			return summary, err
		case isRefusal:
			summary.Rejected = append(summary.Rejected, commands.Rejection{Index: index, Reason: refusal.Reason, Message: refusal.Message})
		case whole.Duplicates > 0:
			summary.Duplicates++
		default:
			summary.Accepted++
		}
		start = end
	}
	return summary, nil
}

func faultOf(whole commands.ActivitySummary, facts int) error {
	if len(whole.Rejected) > 0 {
		first := whole.Rejected[0]
		if facts > 1 {
			first.Message = fmt.Sprintf("lines[%d]: %s", first.Index, first.Message)
		}
		return domain.Invalid.Refuse(first.Reason, "%s", first.Message)
	}
	if whole.Accepted > 0 && whole.Duplicates > 0 {
		return domain.Conflict.Refuse("event-id-reused", "eventId was already recorded with fewer lines")
	}
	return nil
}
